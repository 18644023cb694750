//! The standard library's maps, paths, errors and other types, as arguments and as results.
#![forbid(unsafe_code)]

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::error::Error;
use std::io::{Read, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};
use std::{fmt, io, iter};

#[vtabula::interface(stable)]
pub trait Standard {
    fn stretch(&self, time: Duration, spans: &[Range<usize>]) -> (Duration, Vec<Range<usize>>);
    fn titles(&self, text: Cow<'_, str>, lent: &[Cow<'_, str>]) -> [Cow<'static, str>; 2];
    fn name(&self) -> Cow<'_, str>;
    fn invert(
        &self,
        map: &HashMap<String, u128>,
        seen: &mut BTreeSet<char>,
    ) -> BTreeMap<u128, String>;
    fn keys(&self, map: BTreeMap<&str, Vec<u8>>, except: &HashSet<u8>) -> HashSet<String>;
    fn join(&self, folder: &Path, names: &[&Path], last: PathBuf) -> PathBuf;
    fn read(&self, path: &Path) -> io::Result<String>;
    fn wrap(&self, cause: io::Error) -> Box<dyn Error + Send + Sync>;
    fn echo(&self, error: io::Error) -> io::Error;
    fn show(&self, error: Box<dyn Error>) -> String;
    fn latest(&self, time: SystemTime, others: &[SystemTime]) -> SystemTime;
    fn copy(&self, input: &mut dyn Read, output: &mut dyn Write) -> io::Result<u64>;
    fn copy_to_each(&self, input: &mut (dyn Read + Send), outputs: Vec<&mut (dyn Write + Send)>);
}

#[derive(Debug)]
struct Wrapped(io::Error);

impl fmt::Display for Wrapped {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "wrapped {:?}", self.0.kind())
    }
}

impl Error for Wrapped {
    fn source(&self) -> Option<&(dyn Error + 'static)> {
        Some(&self.0)
    }
}

pub struct Library;

impl Standard for Library {
    fn stretch(&self, time: Duration, spans: &[Range<usize>]) -> (Duration, Vec<Range<usize>>) {
        (time * 3, spans.iter().map(|span| span.start..span.end * 2).collect())
    }

    fn titles(&self, text: Cow<'_, str>, lent: &[Cow<'_, str>]) -> [Cow<'static, str>; 2] {
        let is_owned: Vec<_> = lent.iter().map(|text| matches!(text, Cow::Owned(_))).collect();
        ["literal".into(), format!("{text} {lent:?} {is_owned:?}").into()]
    }

    fn name(&self) -> Cow<'_, str> {
        "library".into()
    }

    fn invert(
        &self,
        map: &HashMap<String, u128>,
        seen: &mut BTreeSet<char>,
    ) -> BTreeMap<u128, String> {
        seen.extend(map.keys().flat_map(|key| key.chars()));
        map.iter().map(|(key, value)| (*value, key.clone())).collect()
    }

    fn keys(&self, mut map: BTreeMap<&str, Vec<u8>>, except: &HashSet<u8>) -> HashSet<String> {
        map.retain(|_, bytes| !except.contains(&bytes[0]));
        map.into_keys().map(String::from).collect()
    }

    fn join(&self, folder: &Path, names: &[&Path], last: PathBuf) -> PathBuf {
        folder.join(PathBuf::from_iter(names)).join(last)
    }

    fn read(&self, path: &Path) -> io::Result<String> {
        std::fs::read_to_string(path)
    }

    fn wrap(&self, cause: io::Error) -> Box<dyn Error + Send + Sync> {
        Box::new(Wrapped(cause))
    }

    fn echo(&self, error: io::Error) -> io::Error {
        error
    }

    fn show(&self, error: Box<dyn Error>) -> String {
        error.to_string()
    }

    fn latest(&self, time: SystemTime, others: &[SystemTime]) -> SystemTime {
        others.iter().copied().fold(time, SystemTime::max)
    }

    fn copy(&self, input: &mut dyn Read, output: &mut dyn Write) -> io::Result<u64> {
        let count = io::copy(input, output)?;
        output.flush()?;
        Ok(count)
    }

    fn copy_to_each(&self, input: &mut (dyn Read + Send), outputs: Vec<&mut (dyn Write + Send)>) {
        for output in outputs {
            io::copy(&mut input.take(2), output).unwrap();
        }
    }
}

fn messages(error: &dyn Error) -> Vec<String> {
    iter::successors(Some(error), |&error| error.source()).map(ToString::to_string).collect()
}

/// A name that is not Unicode.
fn odd_name() -> PathBuf {
    #[cfg(unix)]
    let name: std::ffi::OsString = std::os::unix::ffi::OsStringExt::from_vec(vec![b'a', 0xff]);
    #[cfg(windows)]
    let name: std::ffi::OsString = std::os::windows::ffi::OsStringExt::from_wide(&[0x61, 0xd800]);
    name.into()
}

/// The time furthest from the epoch that `step` leads to, in whole seconds.
fn furthest(step: fn(&SystemTime, Duration) -> Option<SystemTime>) -> SystemTime {
    let mut time = UNIX_EPOCH;
    for power in (0..u64::BITS).rev() {
        while let Some(further) = step(&time, Duration::from_secs(1 << power)) {
            time = further;
        }
    }
    time
}

/// Calls every method, and says what came back.
pub fn exercise(library: &dyn Standard) -> Vec<String> {
    let mut log = Vec::new();
    let mut note = |seen: &dyn fmt::Debug| log.push(format!("{seen:?}"));
    note(&library.stretch(Duration::new(1 << 40, 999_999_999), &[1..2, 5..5]));
    let titles =
        library.titles(Cow::Owned("one".into()), &["two".into(), Cow::Owned("three".into())]);
    note(&titles.map(|title| (matches!(title, Cow::Owned(_)), title)));
    note(&library.name());

    let mut seen = BTreeSet::from(['z']);
    note(&library.invert(&HashMap::from([("ab".into(), 1 << 90), ("é".into(), 2)]), &mut seen));
    note(&(library.invert(&HashMap::new(), &mut seen), seen));
    let map = BTreeMap::from([("a", vec![1]), ("b", vec![2]), ("c", vec![3])]);
    note(&BTreeSet::from_iter(library.keys(map, &HashSet::from([2]))));
    note(&library.join(Path::new("föld"), &[Path::new(""), &odd_name()], odd_name()));

    let missing = library.read(Path::new("no such file")).unwrap_err();
    let nested =
        io::Error::new(io::ErrorKind::InvalidData, library.wrap(io::Error::other("inner")));
    for error in [missing, nested, io::ErrorKind::UnexpectedEof.into()] {
        let error = library.echo(error);
        note(&(error.kind(), error.raw_os_error(), messages(&error)));
        note(&messages(&*library.wrap(error)));
    }
    note(&library.show("text".into()));

    let (first, last) = (furthest(SystemTime::checked_sub), furthest(SystemTime::checked_add));
    let moment = Duration::new(3, 700);
    for time in [first, UNIX_EPOCH - moment, UNIX_EPOCH, UNIX_EPOCH + moment, last] {
        note(&(library.latest(time, &[]), library.latest(first, &[time])));
    }

    let mut buffered = io::BufWriter::new(Vec::new());
    note(&(library.copy(&mut &b"flushed"[..], &mut buffered).unwrap(), buffered.get_ref()));
    let mut short = [0; 3];
    let error = library.copy(&mut io::repeat(7), &mut &mut short[..]).unwrap_err();
    note(&(error.kind(), short));
    let (mut input, mut left, mut right) = (&b"abcde"[..], Vec::new(), Vec::new());
    library.copy_to_each(&mut input, vec![&mut left, &mut right]);
    note(&(input, left, right));
    log
}
