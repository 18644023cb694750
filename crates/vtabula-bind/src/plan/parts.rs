//! What a value consists of.

use crate::read::facts::{Facts, RecordId, Shape, Type, breadth_first};

/// The types of the direct bases and fields, or of an array's elements.
pub fn direct_parts<'a>(facts: &'a Facts, ty: &'a Type) -> Vec<&'a Type> {
    match &ty.shape {
        Shape::Array(element, _) => vec![element],
        // A container's element, such as a map's pair, may not be instantiated yet.
        &Shape::Record(record) if ty.extent.is_none() => template_arguments(facts, record),
        &Shape::Record(record) => {
            let bases = facts[record].bases.iter().map(|base| &*facts[base.record].declaration.ty);
            bases.chain(facts[record].fields.iter().map(|field| &*field.ty)).collect()
        }
        _ => Vec::new(),
    }
}

pub fn template_arguments(facts: &Facts, record: RecordId) -> Vec<&Type> {
    facts[record].template_arguments.iter().map(AsRef::as_ref).collect()
}

/// Whether building the class may leave a pointer in it that leads into the object itself.
pub fn may_point_into_itself(facts: &Facts, class: RecordId) -> bool {
    let parts = breadth_first(&*facts[class].declaration.ty, |ty| direct_parts(facts, ty));
    // An array may be storage for anything.
    let has_array = parts.iter().any(|part| matches!(part.shape, Shape::Array(..)));
    let could_be_inside = |to: &Type| match to.shape {
        Shape::Function(_) => false,
        Shape::Void => true,
        _ => has_array || parts.contains(&to),
    };
    let mut records = parts.iter().filter_map(|part| part.record());
    parts.iter().filter_map(|part| part.pointee()).any(could_be_inside)
        && records.any(|record| facts[record].special.runs_code_when_built)
}
