//! Standard output and standard error.

use std::fmt::Display;
use std::io::{self, BufWriter, IsTerminal, StdoutLock, Write};

use anstream::{AutoStream, ColorChoice};
use anstyle::Style;
use anyhow::Context;
use serde::Serialize;

use super::style::{BAD, CAUTION, HEADING};
use super::table::Table;
use super::text::{Text, is_control};

const BUFFER_BYTES: usize = 1 << 16;

/// Overrides the default, which is colour on a terminal unless `NO_COLOR` is set.
pub fn set_color(when: clap::ColorChoice) {
    let choice = match when {
        clap::ColorChoice::Auto => ColorChoice::Auto,
        clap::ColorChoice::Always => ColorChoice::Always,
        clap::ColorChoice::Never => ColorChoice::Never,
    };
    choice.write_global();
}

/// Buffered standard output.
///
/// After a write fails, the rest is dropped and [`finish`](Self::finish) tells. A command thus
/// reaches its verdict even when the reader has left, as in `vtabula check app | head`.
pub struct Output {
    writer: BufWriter<AutoStream<StdoutLock<'static>>>,
    color: bool,
    result: io::Result<()>,
}

impl Output {
    pub fn stdout() -> Self {
        let stdout = io::stdout().lock();
        let color = AutoStream::choice(&stdout) != ColorChoice::Never;
        // Without colour no escape sequence is written, so none needs stripping.
        let stream =
            if color { AutoStream::always(stdout) } else { AutoStream::always_ansi(stdout) };
        Self { writer: BufWriter::with_capacity(BUFFER_BYTES, stream), color, result: Ok(()) }
    }

    pub fn line(&mut self, text: impl Into<Text>) {
        let text = text.into();
        if self.color {
            self.write(|writer| writeln!(writer, "{}", text.colored()));
        } else {
            self.write(|writer| writeln!(writer, "{}", text.as_str()));
        }
    }

    pub fn lines(&mut self, lines: impl IntoIterator<Item = Text>) {
        lines.into_iter().for_each(|line| self.line(line));
    }

    pub fn blank(&mut self) {
        self.line("");
    }

    pub fn table(&mut self, table: &Table) {
        self.lines(table.lines());
    }

    /// Prints blocks of lines side by side; or one under another, if a terminal would wrap them.
    pub fn columns(&mut self, blocks: &[Vec<Text>]) {
        let lines: Vec<Text> = Table::beside(blocks).lines().collect();
        match terminal_size::terminal_size_of(io::stdout()) {
            Some((room, _)) if lines.iter().any(|line| line.width() > room.0.into()) => {
                self.blocks(blocks);
            }
            _ => self.lines(lines),
        }
    }

    /// Prints blocks of lines with a blank line between them.
    pub fn blocks(&mut self, blocks: &[Vec<Text>]) {
        self.lines(blocks.join(&Text::default()));
    }

    /// Prints source code. Line breaks and tabs stay; other control characters are escaped.
    pub fn source(&mut self, code: &str) {
        for line in code.lines() {
            let parts: Vec<Text> = line.split('\t').map(Text::from).collect();
            let parts: Vec<&str> = parts.iter().map(Text::as_str).collect();
            self.write(|writer| writeln!(writer, "{}", parts.join("\t")));
        }
    }

    /// Prints a page whose text from a file is all in JSON.
    pub fn page(&mut self, page: &str) {
        self.write(|writer| JsonControls(writer).write_all(page.as_bytes()));
    }

    /// Streams `value` as JSON: indented for a terminal, compact for a program.
    pub fn json(&mut self, value: &impl Serialize) {
        self.write(|writer| {
            // Searching large blocks for control characters is quicker than searching each token.
            let mut writer = BufWriter::with_capacity(BUFFER_BYTES, JsonControls(writer));
            if io::stdout().is_terminal() {
                serde_json::to_writer_pretty(&mut writer, value)?;
            } else {
                serde_json::to_writer(&mut writer, value)?;
            }
            writeln!(writer)?;
            writer.flush()
        });
    }

    /// Flushes. A closed pipe is no error.
    pub fn finish(mut self) -> anyhow::Result<()> {
        self.write(Write::flush);
        match self.result {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
            result => result.context("cannot write the output"),
        }
    }

    fn write(
        &mut self,
        write: impl FnOnce(&mut BufWriter<AutoStream<StdoutLock<'static>>>) -> io::Result<()>,
    ) {
        if self.result.is_ok() {
            self.result = write(&mut self.writer);
        }
    }
}

/// Escapes the control characters that JSON allows raw: DEL and those beyond ASCII.
struct JsonControls<W>(W);

impl<W: Write> Write for JsonControls<W> {
    fn write(&mut self, fragment: &[u8]) -> io::Result<usize> {
        self.write_all(fragment).map(|()| fragment.len())
    }

    fn write_all(&mut self, fragment: &[u8]) -> io::Result<()> {
        // A fold has no early exit, and so is vectorized.
        if fragment.iter().fold(0, |highest, &byte| byte.max(highest)) < 0x7f {
            return self.0.write_all(fragment);
        }
        // serde_json writes whole characters, and a `BufWriter` splits no write.
        for c in String::from_utf8_lossy(fragment).chars() {
            if c >= '\x7f' && is_control(c) {
                write!(self.0, "\\u{:04x}", u32::from(c))?;
            } else {
                write!(self.0, "{c}")?;
            }
        }
        Ok(())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// Prints `error: message` on standard error.
pub fn error(message: impl Display) {
    diagnostic(BAD, "error", message);
}

/// Prints `warning: message` on standard error.
pub fn warning(message: impl Display) {
    diagnostic(CAUTION.bold(), "warning", message);
}

/// Prints `note: message` on standard error.
pub fn note(message: impl Display) {
    diagnostic(HEADING, "note", message);
}

fn diagnostic(style: Style, label: &str, message: impl Display) {
    let mut stderr = anstream::stderr().lock();
    let mut start = Text::styled(style, label).plain(": ");
    for line in message.to_string().lines() {
        // With standard error gone, there is nowhere left to complain.
        let _ = writeln!(stderr, "{}", std::mem::take(&mut start).plain(line).colored());
    }
}
