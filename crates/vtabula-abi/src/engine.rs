//! Takes classes through three passes: check, place the bases and fields, fill the tables.
//!
//! Tables wait until every class is placed, because a covariant result may be any class.

use crate::id_map::IdMap;
use crate::itanium::Itanium;
use crate::limits::{HierarchySize, MAX_SIZE};
use crate::msvc::Msvc;
use crate::overriders::{self, Declaration, Overriders, SignatureId, SignatureIds, Virtual};
use crate::{
    Abi, Class, ClassId, Error, ErrorKind, Extent, Layout, Place, Slot, SlotKind, SlotState,
    Target, ThisAdjustment, Type, Upcast, VirtualBase, check, covariance, order, subobjects,
};

/// What one ABI decides.
pub(crate) trait LayoutRules {
    /// Sets the class's sizes and offsets. The classes it is made of are placed.
    fn place(&mut self, cx: &mut Context<'_>, id: ClassId) -> Result<(), Error>;

    /// Sets the class's tables and virtual calls. Its bases have theirs.
    fn fill_tables(&mut self, cx: &mut Context<'_>, id: ClassId) -> Result<(), Error>;
}

/// What is known so far, by class.
pub(crate) struct Context<'a> {
    pub classes: &'a [Class],
    pub target: Target,
    pub layouts: Vec<Layout>,
    pub virtuals: Vec<Vec<Virtual>>,
    pub overriders: Vec<Overriders>,
    /// Indices into [`Layout::virtual_bases`].
    virtual_base_indices: Vec<IdMap<ClassId, usize>>,
    errors: Vec<Option<Error>>,
}

/// Classes that have been checked and counted, with nothing laid out yet.
pub(crate) struct CheckedClasses<'a> {
    cx: Context<'a>,
    order: Vec<ClassId>,
    hierarchies: Vec<HierarchySize>,
}

impl<'a> CheckedClasses<'a> {
    pub fn new(classes: &'a [Class], target: Target) -> Self {
        let mut cx = Context {
            classes,
            target,
            layouts: per_class(classes),
            virtuals: per_class(classes),
            overriders: per_class(classes),
            virtual_base_indices: per_class(classes),
            errors: per_class(classes),
        };
        let order = order::sort(classes, &mut cx.errors);
        let mut hierarchies = per_class(classes);
        cx.pass(&order, |_, id| {
            check::definition(classes, id)?;
            hierarchies[id] = HierarchySize::count(classes, &hierarchies, id)?;
            Ok(())
        });
        Self { cx, order, hierarchies }
    }

    pub fn first_error(&self) -> Option<&Error> {
        self.cx.errors.iter().flatten().next()
    }

    pub fn lay_out(self) -> Vec<Result<Layout, Error>> {
        let Self { mut cx, order, hierarchies } = self;
        let mut rules: Box<dyn LayoutRules> = match cx.target.abi() {
            Abi::Itanium => Box::new(Itanium::new(cx.classes)),
            Abi::Msvc => Box::new(Msvc::new(cx.classes)),
        };
        let mut keys = SignatureIds::default();
        cx.pass(&order, |cx, id| {
            cx.analyse(&mut keys, id, &hierarchies[id])?;
            rules.place(cx, id)?;
            cx.check_size(id, Place::Class, cx.layouts[id].size)
        });
        cx.pass(&order, |cx, id| {
            covariance::check(cx, id)?;
            rules.fill_tables(cx, id)
        });
        let results = cx.layouts.into_iter().zip(cx.errors);
        results.map(|(layout, error)| error.map_or(Ok(layout), Err)).collect()
    }
}

pub(crate) fn per_class<T: Default>(classes: &[Class]) -> Vec<T> {
    classes.iter().map(|_| T::default()).collect()
}

impl<'a> Context<'a> {
    /// Runs a step on each class that is sound so far and is made of sound classes.
    fn pass(
        &mut self,
        order: &[ClassId],
        mut step: impl FnMut(&mut Self, ClassId) -> Result<(), Error>,
    ) {
        for &id in order {
            if self.errors[id].is_none() {
                let inherited =
                    order::parts(&self.classes[id]).find_map(|(_, part)| self.errors[part].clone());
                self.errors[id] = inherited.or_else(|| step(self, id).err());
            }
        }
    }

    /// Finds all that is the same under every ABI.
    fn analyse(
        &mut self,
        keys: &mut SignatureIds<'a>,
        id: ClassId,
        hierarchy: &HierarchySize,
    ) -> Result<(), Error> {
        self.layouts[id] = subobjects::unplaced(self.classes, id, &hierarchy.virtual_bases);
        self.virtual_base_indices[id] = hierarchy.virtual_bases.iter().copied().zip(0..).collect();
        self.virtuals[id] = overriders::declared(self, keys, id)?;
        self.overriders[id] = Overriders::find(self, id)?;

        let all = self.overriders[id].all();
        let is_abstract = all.iter().any(|&overrider| self.function(id, overrider).is_pure);
        let layout = &mut self.layouts[id];
        layout.is_abstract = is_abstract;
        layout.is_polymorphic = !all.is_empty();
        layout.has_virtual_destructor =
            self.virtuals[id].iter().any(|f| f.key == SignatureId::DESTRUCTOR);
        self.layouts[id].is_empty = self.is_empty(id);
        Ok(())
    }

    fn is_empty(&self, id: ClassId) -> bool {
        let class = &self.classes[id];
        let may_overlap = self.target.abi() == Abi::Itanium;
        !self.is_dynamic(id)
            && class.bases.iter().all(|base| self.layouts[base.class].is_empty)
            && class.fields.iter().all(|field| match field.ty {
                Type::Class(member) => {
                    may_overlap && field.no_unique_address && self.layouts[member].is_empty
                }
                _ => field.bit_width == Some(0),
            })
    }

    /// Whether its objects hold a pointer to a table.
    pub fn is_dynamic(&self, id: ClassId) -> bool {
        self.layouts[id].is_polymorphic || !self.layouts[id].virtual_bases.is_empty()
    }

    /// The layout of a class that may have failed to get one.
    pub fn placed(&self, id: ClassId) -> Result<&Layout, Error> {
        self.errors[id].clone().map_or(Ok(&self.layouts[id]), Err)
    }

    pub fn virtual_base(&self, id: ClassId, base: ClassId) -> Option<&VirtualBase> {
        let index = *self.virtual_base_indices[id].get(&base)?;
        Some(&self.layouts[id].virtual_bases[index])
    }

    /// The function that a declaration in the layout of `id` stands for.
    pub fn function(&self, id: ClassId, declaration: Declaration) -> &Virtual {
        &self.virtuals[self.layouts[id].subobject(declaration.subobject).class][declaration.index]
    }

    /// The virtual functions of every base subobject.
    pub fn inherited(&self, id: ClassId) -> impl Iterator<Item = (Declaration, &Virtual)> {
        let layout = &self.layouts[id];
        layout.subobject_ids().skip(1).flat_map(move |subobject| {
            let functions = self.virtuals[layout.subobject(subobject).class].iter().enumerate();
            functions.map(move |(index, function)| (Declaration { subobject, index }, function))
        })
    }

    /// Indices into the class's own virtual functions.
    pub fn virtuals_by_key(&self, id: ClassId) -> IdMap<SignatureId, usize> {
        self.virtuals[id].iter().map(|function| function.key).zip(0..).collect()
    }

    /// A slot for a declaration in the layout of `id`, with `this` left as it is.
    pub fn slot(
        &self,
        id: ClassId,
        introducer: Declaration,
        kind: SlotKind,
    ) -> Result<(Slot, Declaration), Error> {
        let overrider = self.overriders[id].of(introducer);
        let (introduced, function) = (self.function(id, introducer), self.function(id, overrider));
        let (state, return_adjustment) = match function {
            Virtual { is_pure: true, .. } => (SlotState::Pure, Upcast::default()),
            Virtual { is_deleted: true, .. } => (SlotState::Deleted, Upcast::default()),
            _ => (SlotState::Callable, covariance::conversion(self, function, introduced)?),
        };
        let slot = Slot {
            introduced_by: introduced.function,
            overrider: function.function,
            overrider_subobject: overrider.subobject,
            kind,
            state,
            this_adjustment: ThisAdjustment::default(),
            return_adjustment,
        };
        Ok((slot, overrider))
    }

    /// The size and natural alignment of a field of `id`.
    pub fn field_extent(&self, id: ClassId, index: usize) -> Result<Extent, Error> {
        let (element, count) = self.classes[id].fields[index].ty.elements();
        let Extent { size, align } = match *element {
            Type::Primitive(primitive) => self.target.extent(primitive),
            Type::Class(class) => {
                Extent { size: self.layouts[class].size, align: self.layouts[class].align }
            }
            Type::Opaque { size, align, .. } => Extent { size, align },
            Type::Array(..) => unreachable!("an array's innermost element is no array"),
        };
        let size = size.saturating_mul(count);
        self.check_size(id, Place::Field(index), size)?;
        Ok(Extent { size, align })
    }

    pub fn check_size(&self, id: ClassId, place: Place, size: u64) -> Result<(), Error> {
        let limit = if self.target.pointer_size() == 4 { u32::MAX.into() } else { MAX_SIZE };
        if size <= limit {
            return Ok(());
        }
        let message = format!("`{}` is larger than {limit} bytes", self.classes[id].name);
        Err(Error::new(id, place, ErrorKind::TooLarge, message))
    }

    /// Given the offsets of the class's direct and virtual bases, sets those of all the others.
    pub fn spread_offsets(&mut self, id: ClassId) {
        for at in 1..self.layouts[id].subobjects.len() {
            let (class, offset) = {
                let subobject = &self.layouts[id].subobjects[at];
                (subobject.class, subobject.offset)
            };
            for (index, base) in self.classes[class].bases.iter().enumerate() {
                if !base.is_virtual {
                    let inner = subobjects::direct_base_offset(&self.layouts[class], index);
                    let layout = &mut self.layouts[id];
                    let child = layout.subobjects[at].bases[index];
                    layout.subobjects[child.0].offset = offset + inner;
                }
            }
        }
        let layout = &mut self.layouts[id];
        for base in &mut layout.virtual_bases {
            base.offset = layout.subobjects[base.subobject.0].offset;
        }
    }
}

/// The signed distance between two offsets, which the limit on size keeps in range.
pub(crate) fn distance(from: u64, to: u64) -> i64 {
    to as i64 - from as i64
}
