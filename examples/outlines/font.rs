//! Reads every glyph of a font as kurbo's segments.

use kurbo::{BezPath, PathSeg, Point};
use ttf_parser::{Face, GlyphId, OutlineBuilder};

pub struct Outlines {
    pub glyphs: u16,
    pub segments: Vec<PathSeg>,
}

/// Reads a TrueType or OpenType font, or the first of a collection.
pub fn read(bytes: &[u8]) -> Result<Outlines, String> {
    let face = Face::parse(bytes, 0)
        .map_err(|cause| format!("not a TrueType or OpenType font ({cause})"))?;
    let mut tables = face.raw_face().table_records.into_iter();
    let end = |table: &ttf_parser::TableRecord| u64::from(table.offset) + u64::from(table.length);
    if let Some(table) = tables.find(|table| end(table) > bytes.len() as u64) {
        return Err(format!("the font is cut short, in its table {:?}", table.tag.to_string()));
    }

    let mut segments = Vec::new();
    for glyph in 0..face.number_of_glyphs() {
        let mut pen = Pen(BezPath::new());
        // A space has no outline.
        if face.outline_glyph(GlyphId(glyph), &mut pen).is_some() {
            segments.extend(pen.0.segments());
        }
    }
    if segments.is_empty() {
        return Err("the font has no outlines; it may hold only bitmaps".into());
    }
    Ok(Outlines { glyphs: face.number_of_glyphs(), segments })
}

struct Pen(BezPath);

fn point(x: f32, y: f32) -> Point {
    Point::new(x.into(), y.into())
}

impl OutlineBuilder for Pen {
    fn move_to(&mut self, x: f32, y: f32) {
        self.0.move_to(point(x, y));
    }
    fn line_to(&mut self, x: f32, y: f32) {
        self.0.line_to(point(x, y));
    }
    fn quad_to(&mut self, x1: f32, y1: f32, x: f32, y: f32) {
        self.0.quad_to(point(x1, y1), point(x, y));
    }
    fn curve_to(&mut self, x1: f32, y1: f32, x2: f32, y2: f32, x: f32, y: f32) {
        self.0.curve_to(point(x1, y1), point(x2, y2), point(x, y));
    }
    fn close(&mut self) {
        self.0.close_path();
    }
}

#[cfg(test)]
mod tests {
    use super::read;

    #[test]
    fn refuses_what_is_no_whole_font() {
        let font = dejavu::sans::regular();
        let cause = |bytes| read(bytes).err().unwrap();
        assert!(cause(b"hello").starts_with("not a TrueType or OpenType font"));
        assert!(cause(b"").starts_with("not a TrueType or OpenType font"));
        assert!(cause(&font[..font.len() - 100]).starts_with("the font is cut short"));
    }
}
