//! Writes the description of a function: when a plugin is compiled, and when a host asks for it.

use alloc::string::String;
use alloc::vec;

use vtabula_description::{HEADING, MOST_DEFINITIONS, VERSION};

use super::description::{Definition, Numbering, Piece, Type};

/// Whether `ty` is [`UNIT`](super::description::UNIT), which a result leaves out.
const fn is_unit(ty: Type) -> bool {
    match ty {
        [Piece::List([]), Piece::Text(_)] => true,
        [Piece::Type(ty) | Piece::Static(ty)] => is_unit(ty),
        _ => false,
    }
}

/// What this code is compiled for.
const TARGET: Type = &[
    Piece::Text(std::env::consts::ARCH),
    Piece::Text("-"),
    Piece::Text(std::env::consts::OS),
    Piece::Text(if cfg!(target_env = "gnu") {
        "-gnu"
    } else if cfg!(target_env = "msvc") {
        "-msvc"
    } else if cfg!(target_env = "musl") {
        "-musl"
    } else {
        ""
    }),
    Piece::Text(if cfg!(target_abi = "eabihf") { "-eabihf, " } else { ", " }),
    Piece::Number(usize::BITS as i128),
    Piece::Text(if cfg!(target_endian = "big") { "-bit big-endian" } else { "-bit little-endian" }),
];

struct Writer<'a> {
    /// If there is none, the bytes are only counted.
    output: Option<&'a mut [u8]>,
    len: usize,
    numbering: Numbering,
    /// The definitions that have a number, in its order.
    definitions: [Option<&'static Definition>; MOST_DEFINITIONS],
}

impl<'a> Writer<'a> {
    const fn new(output: Option<&'a mut [u8]>) -> Self {
        Self { output, len: 0, numbering: Numbering::new(), definitions: [None; MOST_DEFINITIONS] }
    }

    const fn bytes(&mut self, mut bytes: &[u8]) {
        let Some(output) = &mut self.output else {
            self.len += bytes.len();
            return;
        };
        while let [byte, rest @ ..] = bytes {
            output[self.len] = *byte;
            self.len += 1;
            bytes = rest;
        }
    }

    const fn digits(&mut self, number: u128) {
        if number >= 10 {
            self.digits(number / 10);
        }
        self.bytes(&[b'0' + (number % 10) as u8]);
    }

    const fn pieces(&mut self, mut pieces: &[Piece], is_static: bool) {
        while let [piece, rest @ ..] = pieces {
            self.piece(*piece, is_static);
            pieces = rest;
        }
    }

    const fn piece(&mut self, piece: Piece, is_static: bool) {
        match piece {
            Piece::Text(text) => self.bytes(text.as_bytes()),
            Piece::Number(number) => {
                self.bytes(if number < 0 { b"-" } else { b"" });
                self.digits(number.unsigned_abs());
            }
            Piece::Type(ty) => self.pieces(ty, is_static),
            Piece::List(mut types) => {
                while let [ty, rest @ ..] = types {
                    self.pieces(ty, is_static);
                    self.bytes(if rest.is_empty() { b"" } else { b", " });
                    types = rest;
                }
            }
            Piece::Result(ty) if is_unit(ty) => {}
            Piece::Result(ty) => {
                self.bytes(b" -> ");
                self.pieces(ty, is_static);
            }
            Piece::Static(ty) => self.pieces(ty, true),
            Piece::Lifetime => self.bytes(if is_static { b"'static" } else { b"'_" }),
            Piece::Reference { is_exclusive, target, .. } => {
                self.bytes(if is_static { b"&'static " } else { b"&" });
                self.bytes(if is_exclusive { b"mut " } else { b"" });
                self.pieces(target, is_static);
            }
            Piece::Defined { key, definition } => {
                // SAFETY: by the field's invariant.
                let definition = unsafe { &*definition };
                let number = self.numbering.number(key);
                self.definitions[number - 1] = Some(definition);
                self.bytes(definition.name.as_bytes());
                self.bytes(b"#");
                self.digits(number as u128);
            }
        }
    }

    const fn definition(&mut self, definition: &Definition) {
        self.bytes(definition.kind.keyword().as_bytes());
        self.bytes(b" ");
        self.bytes(definition.name.as_bytes());
        self.pieces(definition.heading, false);
        let mut members = definition.members;
        while let [member, rest @ ..] = members {
            self.bytes(b"\n  ");
            self.pieces(member, false);
            members = rest;
        }
        self.bytes(b"\n");
    }

    /// Writes a whole description, with the zero bytes around it.
    const fn description(&mut self, name: &str, signature: Type) {
        self.bytes(b"\0");
        self.bytes(HEADING.as_bytes());
        self.digits(VERSION as u128);
        self.bytes(b"\ntarget ");
        self.pieces(TARGET, false);
        self.bytes(b"\nfn ");
        self.bytes(name.as_bytes());
        self.pieces(signature, false);
        self.bytes(b"\n");
        let mut written = 0;
        while written < MOST_DEFINITIONS
            && let Some(definition) = self.definitions[written]
        {
            self.definition(definition);
            written += 1;
        }
        self.bytes(b"\0");
    }
}

/// The length of the [`text`].
pub const fn length(name: &str, signature: Type) -> usize {
    let mut writer = Writer::new(None);
    writer.description(name, signature);
    writer.len
}

/// The description of a function, as a plugin stores it. `signature` is what follows its name.
pub const fn text<const LENGTH: usize>(name: &str, signature: Type) -> [u8; LENGTH] {
    let mut text = [0; LENGTH];
    Writer::new(Some(&mut text)).description(name, signature);
    text
}

fn written(write: impl Fn(&mut Writer<'_>)) -> String {
    let mut counter = Writer::new(None);
    write(&mut counter);
    let mut text = vec![0; counter.len];
    write(&mut Writer::new(Some(&mut text)));
    String::from_utf8(text).expect("each piece is UTF-8")
}

/// As [`text`], at run time.
pub(super) fn describe(name: &str, signature: Type) -> String {
    written(|writer| writer.description(name, signature))
}

/// The target, as a description names it.
pub(super) fn target() -> String {
    written(|writer| writer.pieces(TARGET, false))
}
