//! Callgrind's text format, as the Valgrind manual's "Callgrind Format Specification" gives it.

use std::collections::BTreeSet;
use std::io::{BufRead, Read};
use std::ops::AddAssign;

use rustc_hash::{FxHashMap, FxHashSet};
use vtabula_scan::model::{FileAddress, Name};

use super::ObjectId;
use crate::{Error, Result};

/// Far more than the longest name of a template instance.
const LONGEST_LINE: u64 = 16 << 20;

/// The events that matter here, in the order of the fields of [`Events`].
const EVENT_NAMES: [&[u8]; 5] = [b"Ir", b"Bc", b"Bcm", b"Bi", b"Bim"];

/// What was counted at one instruction, or in a whole file.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Events {
    pub instructions: u64,
    pub conditional: u64,
    pub conditional_missed: u64,
    pub indirect: u64,
    pub indirect_missed: u64,
}

impl AddAssign for Events {
    fn add_assign(&mut self, other: Self) {
        self.instructions = self.instructions.saturating_add(other.instructions);
        self.conditional = self.conditional.saturating_add(other.conditional);
        self.conditional_missed = self.conditional_missed.saturating_add(other.conditional_missed);
        self.indirect = self.indirect.saturating_add(other.indirect);
        self.indirect_missed = self.indirect_missed.saturating_add(other.indirect_missed);
    }
}

/// Where a call went.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Destination {
    pub object: ObjectId,
    pub address: FileAddress,
}

/// The calls from one instruction to one destination. A jump to another function counts as a call.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Calls {
    pub name: Option<Name>,
    pub count: u64,
    /// These two count the callee and all that it called.
    pub instructions: u64,
    pub indirect_missed: u64,
}

/// A program or library.
#[derive(Debug, Default)]
pub struct Object {
    pub path: String,
    pub total: Events,
    /// The instructions that branched on a condition or through a pointer.
    pub branches: FxHashMap<FileAddress, Events>,
    pub calls: FxHashMap<FileAddress, FxHashMap<Destination, Calls>>,
}

/// The sum of all the parts of a file.
#[derive(Debug)]
pub struct Profile {
    /// By [`ObjectId`].
    pub objects: Vec<Object>,
    pub coverage: Coverage,
}

/// What a file has of its run. Callgrind numbers its dumps from 1, and may write a file for each.
#[derive(Debug, Default)]
pub struct Coverage {
    pub parts: BTreeSet<u64>,
    /// Empty unless threads were dumped apart.
    pub threads: BTreeSet<u64>,
    /// What made callgrind dump: the end of the program, or anything else.
    pub has_last_dump: bool,
    pub has_earlier_dump: bool,
}

pub fn read(mut input: impl BufRead) -> Result<Profile> {
    let mut parser = Parser { objects: vec![Object::default()], ..Parser::default() };
    let mut buffer = Vec::new();
    loop {
        buffer.clear();
        if input.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut buffer)? == 0 {
            return parser.finish();
        }
        parser.line += 1;
        if buffer.len() as u64 == LONGEST_LINE {
            return Err(parser.damaged("it is longer than 16 MiB"));
        }
        let line = buffer.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&buffer);
        match parser.parse(line.trim_ascii_end()) {
            Err(Error::DamagedLine { .. }) if !buffer.ends_with(b"\n") => {
                return Err(Error::CutShort);
            }
            result => result?,
        }
    }
}

/// What the next line of costs belongs to.
#[derive(Default)]
enum Pending {
    #[default]
    Instruction,
    Calls {
        count: u64,
        to: Destination,
    },
    Jump,
}

#[derive(Default)]
struct Parser {
    objects: Vec<Object>,
    coverage: Coverage,
    line: u64,
    has_header: bool,
    /// Callgrind itself ends each part with its totals. Other writers need not.
    is_from_callgrind: bool,
    is_part_open: bool,
    /// How many positions start a line of costs; `None` unless the first is an address.
    positions: Option<usize>,
    /// For each cost in a line, its index in [`EVENT_NAMES`].
    columns: Vec<Option<usize>>,

    object_by_path: FxHashMap<String, ObjectId>,
    object_by_number: FxHashMap<u64, ObjectId>,
    names: FxHashSet<Name>,
    name_by_number: FxHashMap<u64, Option<Name>>,

    object: ObjectId,
    /// What relative addresses count from.
    address: u64,
    called_object: Option<ObjectId>,
    called_name: Option<Name>,
    pending: Pending,
}

impl Parser {
    fn parse(&mut self, line: &[u8]) -> Result<()> {
        match line.first() {
            None | Some(b'#') => return Ok(()),
            Some(b'0'..=b'9' | b'+' | b'-' | b'*') => return self.costs(line),
            Some(_) => {}
        }
        let (key, rest) = line.split_at(line.iter().take_while(|c| c.is_ascii_lowercase()).count());
        match rest.split_first() {
            Some((b'=', value)) if self.has_header => self.body(key, value.trim_ascii_start()),
            Some((b':', value)) => self.header(key, value.trim_ascii_start()),
            _ => Err(self.damaged("it is neither costs, a name nor a header")),
        }
    }

    fn header(&mut self, key: &[u8], value: &[u8]) -> Result<()> {
        match key {
            b"creator" => self.is_from_callgrind = value.starts_with(b"callgrind-"),
            b"positions" => {
                self.positions = value.starts_with(b"instr").then(|| words(value).count());
            }
            b"events" => {
                let column = |event| EVENT_NAMES.iter().position(|&name| name == event);
                self.columns = words(value).map(column).collect();
                self.has_header = true;
                self.is_part_open = true;
            }
            b"part" => self.coverage.parts.extend(number(value)),
            b"thread" => self.coverage.threads.extend(number(value)),
            b"desc" => match value.strip_prefix(b"Trigger: ") {
                Some(b"Program termination") => self.coverage.has_last_dump = true,
                Some(_) => self.coverage.has_earlier_dump = true,
                None => {}
            },
            b"totals" => self.is_part_open = false,
            _ => {}
        }
        Ok(())
    }

    fn body(&mut self, key: &[u8], value: &[u8]) -> Result<()> {
        match key {
            b"ob" => self.object = self.object_named(value)?,
            b"cob" => self.called_object = Some(self.object_named(value)?),
            b"cfn" => self.called_name = self.function_named(value)?,
            // These can give a name its number, too.
            b"fn" | b"jfn" => _ = self.function_named(value)?,
            b"calls" => {
                let mut words = words(value);
                let count = words.next().and_then(number);
                let address = words.next().and_then(|word| self.position(word));
                let (Some(count), Some(address)) = (count, address) else {
                    return Err(self.damaged("a call lacks its count or its target"));
                };
                let object = self.called_object.take().unwrap_or(self.object);
                let to = Destination { object, address: FileAddress(address) };
                self.pending = Pending::Calls { count, to };
            }
            b"jump" | b"jcnd" => self.pending = Pending::Jump,
            _ => {}
        }
        // Callgrind names a callee even where it then has no calls to report.
        if matches!(key, b"fn" | b"ob") {
            self.called_object = None;
        }
        Ok(())
    }

    fn costs(&mut self, line: &[u8]) -> Result<()> {
        let positions = self.check_header()?;
        let mut words = words(line);
        let address = (words.next().and_then(|word| self.position(word)))
            .ok_or_else(|| self.damaged("its address is not a number"))?;
        let mut counts = [0; EVENT_NAMES.len()];
        for (word, column) in words.skip(positions - 1).zip(&self.columns) {
            if let Some(index) = *column {
                counts[index] = number(word).ok_or_else(|| self.damaged("a cost is no number"))?;
            }
        }
        let [instructions, conditional, conditional_missed, indirect, indirect_missed] = counts;
        let events =
            Events { instructions, conditional, conditional_missed, indirect, indirect_missed };

        let object = &mut self.objects[self.object.0];
        self.called_object = None;
        match std::mem::take(&mut self.pending) {
            Pending::Instruction => {
                // Callgrind counts from the last line of this kind, and not from those of calls.
                self.address = address;
                object.total += events;
                if conditional > 0 || indirect > 0 {
                    *object.branches.entry(FileAddress(address)).or_default() += events;
                }
            }
            Pending::Calls { count, to } => {
                let from = object.calls.entry(FileAddress(address)).or_default();
                let calls = from.entry(to).or_default();
                calls.name.clone_from(&self.called_name);
                calls.count = calls.count.saturating_add(count);
                calls.instructions = calls.instructions.saturating_add(instructions);
                calls.indirect_missed = calls.indirect_missed.saturating_add(indirect_missed);
            }
            Pending::Jump => {}
        }
        Ok(())
    }

    /// The number of positions, if the header promises all that is needed.
    fn check_header(&self) -> Result<usize> {
        if !self.has_header {
            return Err(Error::UnknownFormat);
        }
        let positions = self.positions.ok_or(Error::NoAddresses)?;
        if self.columns.iter().flatten().count() < EVENT_NAMES.len() {
            return Err(Error::NoBranchCounts);
        }
        Ok(positions)
    }

    fn position(&self, word: &[u8]) -> Option<u64> {
        match word {
            b"*" => Some(self.address),
            [b'+', distance @ ..] => Some(self.address.wrapping_add(number(distance)?)),
            [b'-', distance @ ..] => Some(self.address.wrapping_sub(number(distance)?)),
            _ => number(word),
        }
    }

    fn object_named(&mut self, value: &[u8]) -> Result<ObjectId> {
        let (number, path) = split_name(value);
        if let (Some(number), []) = (number, path) {
            let known = self.object_by_number.get(&number).copied();
            return known.ok_or_else(|| self.damaged("no earlier line names this object"));
        }
        let path = String::from_utf8_lossy(path).into_owned();
        let id = *self.object_by_path.entry(path).or_insert_with_key(|path| {
            self.objects.push(Object { path: path.clone(), ..Object::default() });
            ObjectId(self.objects.len() - 1)
        });
        if let Some(number) = number {
            self.object_by_number.insert(number, id);
        }
        Ok(id)
    }

    /// `None` where callgrind gives an address for want of a symbol.
    fn function_named(&mut self, value: &[u8]) -> Result<Option<Name>> {
        let (number, name) = split_name(value);
        if let (Some(number), []) = (number, name) {
            let known = self.name_by_number.get(&number).cloned();
            return known.ok_or_else(|| self.damaged("no earlier line names this function"));
        }
        let text = String::from_utf8_lossy(without_context(name));
        let name = (!text.starts_with("0x")).then(|| {
            let name = self.names.get(&*text).cloned().unwrap_or_else(|| text.into());
            self.names.insert(name.clone());
            name
        });
        if let Some(number) = number {
            self.name_by_number.insert(number, name.clone());
        }
        Ok(name)
    }

    fn damaged(&self, cause: &'static str) -> Error {
        if self.has_header {
            Error::DamagedLine { line: self.line, cause }
        } else {
            Error::UnknownFormat
        }
    }

    fn finish(self) -> Result<Profile> {
        let is_open = self.is_part_open || !self.has_header;
        if self.is_from_callgrind && is_open || !matches!(self.pending, Pending::Instruction) {
            return Err(Error::CutShort);
        }
        self.check_header()?;
        Ok(Profile { objects: self.objects, coverage: self.coverage })
    }
}

fn words(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    line.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty())
}

fn number(word: &[u8]) -> Option<u64> {
    let (digits, radix) = word.strip_prefix(b"0x").map_or((word, 10), |digits| (digits, 16));
    if digits.is_empty() {
        return None;
    }
    digits.iter().try_fold(0u64, |value, &digit| {
        value.checked_mul(radix.into())?.checked_add(char::from(digit).to_digit(radix)?.into())
    })
}

/// Splits `(12) name`, in which either part may be missing.
fn split_name(value: &[u8]) -> (Option<u64>, &[u8]) {
    let numbered = value.strip_prefix(b"(").and_then(|rest| {
        let end = rest.iter().position(|&byte| byte == b')')?;
        Some((Some(number(&rest[..end])?), rest[end + 1..].trim_ascii_start()))
    });
    numbered.unwrap_or((None, value))
}

/// Drops the depth of recursion or the callers that follow an apostrophe. A Rust lifetime stays.
fn without_context(name: &[u8]) -> &[u8] {
    let mark = name.windows(2).position(|pair| pair[1] == b'\'' && !b"<& ".contains(&pair[0]));
    mark.map_or(name, |before| &name[..=before])
}

#[cfg(test)]
mod tests {
    use super::*;

    const PROFILE: &str = "\
# callgrind format
creator: callgrind-3.19.0
positions: instr line
events: Ir Dr Bc Bcm Bi Bim

ob=(1) /bin/app
fn=(1) (anonymous namespace)::run()
0x1000 7 10
+4 * 10 10 0 0 10 6
cfn=(2) A::f()'2
calls=4 +28 -3
* * 8
cob=(2) /lib/libb.so
cfn=(3) 0x0000000000000500
calls=6 0x500 1
* * 60 3
jcnd=1/2 +9 *
+50 *
+2 +1 10 0 10 1
totals: 30 10 10 1 10 6

events: Bim Bi Bcm Bc Ir
fn=(1)
0x1004 7 1 2 0 0 2
cfn=(2)
calls=2 0x1020 4
* * 0 0 0 0 4
totals: 1 2 0 0 2
";

    #[test]
    fn parts_add_up_however_the_file_was_saved() {
        for text in [PROFILE.to_owned(), format!("\u{feff}{}", PROFILE.replace('\n', "\r\n"))] {
            let objects = read(text.as_bytes()).unwrap().objects;
            let [_, app, library] = &objects[..] else { panic!("{objects:?}") };
            assert_eq!((&*app.path, &*library.path), ("/bin/app", "/lib/libb.so"));
            assert_eq!(app.total.instructions, 32);
            let site = app.branches[&FileAddress(0x1004)];
            assert_eq!((site.indirect, site.indirect_missed), (12, 7));
            assert_eq!(app.branches[&FileAddress(0x1006)].conditional_missed, 1);
            let to = |object, address| {
                let to = Destination { object: ObjectId(object), address: FileAddress(address) };
                app.calls[&FileAddress(0x1004)][&to].clone()
            };
            let name = Some("A::f()".into());
            assert_eq!(
                to(1, 0x1020),
                Calls { name, count: 6, instructions: 12, indirect_missed: 0 }
            );
            assert_eq!(
                to(2, 0x500),
                Calls { name: None, count: 6, instructions: 60, indirect_missed: 0 }
            );
        }
    }

    #[test]
    fn a_file_that_ends_within_a_part_is_cut_short() {
        let first_part = PROFILE.find("positions").unwrap()..PROFILE.find("totals:").unwrap() + 6;
        for length in first_part {
            let result = read(&PROFILE.as_bytes()[..length]);
            assert!(result.is_err(), "{length}");
            if length > PROFILE.find("ob=").unwrap() {
                assert!(matches!(result, Err(Error::CutShort)), "{length}: {result:?}");
            }
        }
    }

    #[test]
    fn damage_is_reported_with_its_line() {
        let message =
            |from, to| read(PROFILE.replace(from, to).as_bytes()).unwrap_err().to_string();
        assert_eq!(message("0x1000 7 10", "0x1000 7 1o"), "line 8 is damaged: a cost is no number");
        assert!(message("cfn=(2)\n", "cfn=(9)\n").starts_with("line 25 is damaged: no earlier"));
    }
}
