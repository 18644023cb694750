//! Aligned columns.

use super::style::DIM;
use super::text::Text;

/// A wider cell pushes the rest of its own row aside, so that one long template name does not
/// stretch all the others. Nothing is ever cut.
const WIDEST_ALIGNED_CELL: usize = 56;
const GAP: usize = 2;

/// Rows of cells in aligned columns, under a row of titles unless all of those are empty.
pub struct Table {
    right_aligned: Vec<bool>,
    rows: Vec<Vec<Text>>,
    indent: usize,
    widest_aligned_cell: usize,
}

impl Table {
    /// A title that starts with `>` makes its column align to the right: `[">BYTES", "TYPE"]`.
    pub fn new<'a>(titles: impl IntoIterator<Item = &'a str>) -> Self {
        let (right_aligned, titles): (Vec<bool>, Vec<Text>) = titles
            .into_iter()
            .map(|title| (title.starts_with('>'), Text::styled(DIM, title.trim_start_matches('>'))))
            .unzip();
        let titled = titles.iter().any(|title| title.width() > 0);
        let rows = if titled { vec![titles] } else { Vec::new() };
        Self { right_aligned, rows, indent: 0, widest_aligned_cell: WIDEST_ALIGNED_CELL }
    }

    /// Blocks of lines, side by side.
    pub(super) fn beside(blocks: &[Vec<Text>]) -> Self {
        let height = blocks.iter().map(Vec::len).max().unwrap_or(0);
        let mut table = Self::new(vec![""; (2 * blocks.len()).saturating_sub(1)]);
        table.widest_aligned_cell = usize::MAX;
        for line in 0..height {
            let cells = blocks.iter().map(|block| block.get(line).cloned().unwrap_or_default());
            table.row(cells.flat_map(|cell| [Text::styled(DIM, "│"), cell]).skip(1));
        }
        table
    }

    #[must_use]
    pub fn indent(mut self, columns: usize) -> Self {
        self.indent = columns;
        self
    }

    pub fn row(&mut self, cells: impl IntoIterator<Item = Text>) {
        self.rows.push(cells.into_iter().collect());
    }

    /// The rows as lines, without trailing space. A column with nothing in it takes no room.
    pub fn lines(&self) -> impl Iterator<Item = Text> {
        let widths: Vec<Option<usize>> = (0..self.right_aligned.len())
            .map(|column| {
                let cells = self.rows.iter().filter_map(|row| row.get(column));
                let widths = cells.map(Text::width).filter(|&width| width > 0);
                widths.map(|width| if width > self.widest_aligned_cell { 0 } else { width }).max()
            })
            .collect();
        self.rows.iter().map(move |row| self.line(row, &widths))
    }

    /// The lines, after `title`.
    pub fn under(&self, title: Text) -> Vec<Text> {
        std::iter::once(title).chain(self.lines()).collect()
    }

    fn line(&self, row: &[Text], widths: &[Option<usize>]) -> Text {
        let mut line = Text::default();
        let (mut cursor, mut column_start) = (0, self.indent);
        for ((cell, width), &right_aligned) in row.iter().zip(widths).zip(&self.right_aligned) {
            let (Some(width), cell_width) = (*width, cell.width()) else { continue };
            if cell_width > 0 {
                let slack = if right_aligned { width.saturating_sub(cell_width) } else { 0 };
                let start = (column_start + slack).max(if cursor > 0 { cursor + GAP } else { 0 });
                line = line.plain(" ".repeat(start - cursor)).append(cell);
                cursor = start + cell_width;
            }
            column_start += width + GAP;
        }
        line
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lines(titles: &[&str], rows: &[&[&str]]) -> Vec<String> {
        let mut table = Table::new(titles.iter().copied());
        rows.iter().for_each(|row| table.row(row.iter().map(|&cell| cell.into())));
        table.lines().map(|line| line.as_str().to_owned()).collect()
    }

    #[test]
    fn columns_align_by_display_width() {
        let rows: &[&[&str]] = &[&["1", "犬", "", "x"], &["100", "cat", "", ""]];
        assert_eq!(
            lines(&[">N", "NAME", "", "END"], rows),
            ["  N  NAME  END", "  1  犬    x", "100  cat"]
        );
    }

    #[test]
    fn a_long_cell_moves_only_its_own_row() {
        let long = "x".repeat(200);
        assert_eq!(
            lines(&["", ""], &[&["a", "1"], &[&long, "2"]]),
            ["a  1".to_owned(), format!("{long}  2")]
        );
    }
}
