//! Rust source as a list of lines.

pub type Lines = Vec<String>;

pub fn lines(text: &str) -> Lines {
    text.lines().map(str::to_owned).collect()
}

/// `head { lines }`, with the lines indented.
pub fn block(head: &str, lines: Lines) -> Lines {
    let indent = |line: String| if line.is_empty() { line } else { format!("    {line}") };
    let mut block = vec![format!("{head} {{")];
    block.extend(lines.into_iter().map(indent).chain(["}".to_owned()]));
    block
}

/// Groups of lines, with a blank line between each two.
pub fn paragraphs(groups: impl IntoIterator<Item = Lines>) -> Lines {
    let groups: Vec<_> = groups.into_iter().filter(|group| !group.is_empty()).collect();
    groups.join(&String::new())
}
