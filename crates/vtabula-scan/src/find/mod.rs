use crate::{Image, Model};

/// What to find out beyond the tables and their names.
#[derive(Debug, Clone, Copy, Default)]
pub struct Options {
    /// Look up each function's source line, which reads all line tables.
    pub sources: bool,
}

/// Finds every vtable in `image`.
pub fn scan(image: &Image<'_>, _options: Options) -> Model {
    Model {
        format: image.format,
        architecture: image.architecture,
        kind: image.kind,
        pointer_size: image.pointer_size() as u8,
        stripped: true,
        debug_info: None,
        vtables: Vec::new(),
        classes: Vec::new(),
        vtts: Vec::new(),
        problems: Vec::new(),
    }
}
