//! The support file, as values. Each piece has a key, so that clang can compile a draft and the
//! pieces that it rejects can be left out of the next.

use std::collections::{HashMap, HashSet};

use vtabula_abi::{Extent, OffsetLookup};

use super::model::{Function, Number, Skip};
use super::spelling::{Alias, CppType, Declarator};
use crate::read::facts::{AllocationOperator, AllocatorExtra, RecordId};

/// What compiling the drafts has shown.
#[derive(Default)]
pub struct Findings {
    /// Clang's error for each piece that it rejected.
    pub rejected: HashMap<Key, String>,
    /// How the Itanium ABI mangles each class that a draft asked about.
    pub manglings: HashMap<RecordId, String>,
}

/// Identifies a piece from one draft to the next.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Key {
    /// The piece that defines this name.
    Name(String),
    Destructor(RecordId),
    Allocator {
        class: RecordId,
        operator: AllocationOperator,
        is_protected: bool,
    },
    Check(Check),
    VirtualBase(VirtualBase),
    Cast(Cast),
    Question(Question),
}

#[derive(Default)]
pub struct SupportFile {
    pub aliases: Vec<Alias>,
    pub pieces: Vec<(Option<Key>, Piece)>,
    pub checks: Vec<Check>,
    pub self_test: SelfTest,
    pub exceptions: Option<ExceptionTable>,
    /// Only clang sees these.
    pub questions: Vec<Question>,
    /// The classes whose mangling is wanted.
    pub manglings: Vec<(RecordId, CppType)>,
}

pub enum Piece {
    /// Asserts a class's extent, and the offset of each field that is given by name.
    Layout {
        alias: String,
        class: CppType,
        extent: Extent,
        offsets: Vec<(String, u64)>,
    },
    Shim {
        symbol: String,
        function: Box<Function>,
        call: Call,
    },
    /// Lets Rust call and override a virtual function of this type.
    Bridge {
        symbol: String,
        function: Declarator,
    },
    /// Builds the `std::function` `class` from a Rust closure.
    Closure {
        symbol: String,
        class: CppType,
        function: Declarator,
    },
    /// The functions of a string or vector that `vtabula` calls.
    Container {
        symbol: String,
        class: CppType,
        is_string: bool,
    },
    /// Walks `range` as a range-for does. Without `item`, it gives each key and value.
    Range {
        symbol: String,
        range: CppType,
        item: Option<CppType>,
    },
    /// A class that adds nothing to `base` but public constructors and bodies for its pure functions.
    Derived {
        name: String,
        base: CppType,
        pure: Vec<Declarator>,
    },
    /// A derived class whose `get` gives the address of a protected member function.
    ProtectedFunction {
        name: String,
        class: CppType,
        function: Declarator,
    },
    /// A derived class that makes protected data public. It adds none, so it has the same layout.
    ProtectedData {
        name: String,
        class: CppType,
        member: String,
    },
    Allocator {
        symbol: String,
        operator: AllocationOperator,
        body: AllocatorBody,
    },
}

/// What a shim does with its receiver and arguments.
#[derive(Clone)]
pub enum Call {
    Construct(CppType),
    Destroy(CppType),
    /// The free function of this qualified name.
    Free(String),
    /// The friend of this name, which only its arguments lead C++ to.
    Friend {
        name: String,
        takes_receiver: bool,
    },
    Static {
        class: CppType,
        name: String,
    },
    Method {
        name: String,
        takes_rvalue: bool,
    },
    /// The function that the [`Piece::ProtectedFunction`] called `accessor` gives.
    Protected {
        accessor: String,
        is_static: bool,
    },
    Read(Lvalue),
    AddressOf(Lvalue),
    Write(Lvalue),
    /// A method that the standard library's types have by this name.
    Standard(&'static str),
    /// The address of a vector's element, or null past its end.
    Element,
    /// The address of what an optional holds, or null.
    Contained,
    /// The address of a map's value for a key, or null.
    Find,
    /// Sets a map's value for a key, and tells whether the key is new.
    Insert,
    /// Whether the receiver converts to `false`.
    IsFalse,
    /// `vsnprintf`, on a copy of the list.
    PrintVaList,
}

#[derive(Clone)]
pub enum Lvalue {
    Static {
        class: CppType,
        name: String,
    },
    /// A field of the receiver.
    Field(String),
    /// The receiver itself.
    Object,
    /// A macro, or the qualified name of a variable.
    Global(String),
}

pub enum AllocatorBody {
    /// The class's own operator. A protected one is reached through the derived class `accessor`.
    Own {
        class: CppType,
        accessor: Option<String>,
        extras: Vec<AllocatorExtra>,
    },
    Global,
}

/// Something that the declarations assume, and that stops the build if it does not hold. A `name`
/// is for the message.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Check {
    /// `is_picked_by_type` if the function is picked by its type, as an overloaded one must be.
    Slot {
        class: CppType,
        function: Declarator,
        slot: usize,
        is_picked_by_type: bool,
    },
    /// A macro, variable, enumerator or `sizeof` has this value.
    Value {
        expression: String,
        value: Number,
    },
    /// A field has this type.
    FieldType {
        class: CppType,
        field: String,
        ty: CppType,
    },
    /// How many slots the table has that a derived class would extend.
    SlotCount {
        class: CppType,
        name: String,
        count: usize,
    },
    Bases {
        complete: CppType,
        name: String,
        bases: Vec<BaseOffset>,
    },
    /// Under the Itanium ABI: which entry of the vtable leads to a virtual base.
    Entry(VirtualBase),
    /// Under MSVC: how many entries the table of virtual bases has, which follow their offsets.
    EntryCount {
        class: CppType,
        name: String,
        count: usize,
    },
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct BaseOffset {
    pub class: CppType,
    pub name: String,
    pub offset: u64,
}

#[derive(Default)]
pub struct SelfTest {
    pub symbol: String,
    pub virtual_bases: Vec<VirtualBase>,
}

/// How a pointer to `class` leads to its virtual `base`.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct VirtualBase {
    pub class: CppType,
    pub base: CppType,
    /// For the message.
    pub name: String,
    pub lookup: OffsetLookup,
}

pub struct ExceptionTable {
    pub symbol: String,
    pub casts: Vec<Cast>,
}

/// Gives a caught exception as `class` to whoever asks for `name`.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Cast {
    pub name: String,
    pub class: CppType,
}

/// A claim for clang to confirm.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Question {
    /// Whether the class is trivial for calls.
    PassesInRegisters(CppType, bool),
    /// The class is built from that argument without throwing.
    BuildsWithoutThrowing(CppType, CppType),
}

/// A draft of the support file, which refuses what clang rejected in an earlier one.
pub struct Support<'a> {
    pub file: SupportFile,
    pub findings: &'a Findings,
    keys: HashSet<Key>,
}

impl<'a> Support<'a> {
    pub fn new(findings: &'a Findings) -> Self {
        Self { file: SupportFile::default(), findings, keys: HashSet::new() }
    }

    /// Whether `key` is new to this draft, unless it was rejected.
    fn admit(&mut self, key: &Key) -> Result<bool, Skip> {
        match self.findings.rejected.get(key) {
            Some(error) => Err(Skip::Rejected(error.clone())),
            None => Ok(self.keys.insert(key.clone())),
        }
    }

    /// Adds a piece unless it is there.
    pub fn add(&mut self, key: Key, piece: Piece) -> Result<(), Skip> {
        if self.admit(&key)? {
            self.file.pieces.push((Some(key), piece));
        }
        Ok(())
    }

    /// Adds the piece that defines `name`, unless it is there.
    pub fn define(&mut self, name: &str, piece: Piece) -> Result<(), Skip> {
        self.add(Key::Name(name.to_owned()), piece)
    }

    /// Adds a piece that must compile.
    pub fn require(&mut self, piece: Piece) {
        self.file.pieces.push((None, piece));
    }

    /// Adds a check, and tells whether C++ accepts its wording.
    pub fn check(&mut self, check: Check) -> bool {
        let admitted = self.admit(&Key::Check(check.clone()));
        if matches!(admitted, Ok(true)) {
            self.file.checks.push(check);
        }
        admitted.is_ok()
    }

    /// Whether a claim holds. It is taken to until clang has rejected it.
    pub fn confirm(&mut self, question: Question) -> bool {
        let admitted = self.admit(&Key::Question(question.clone()));
        if matches!(admitted, Ok(true)) {
            self.file.questions.push(question);
        }
        admitted.is_ok()
    }

    /// Keeps each of `all` once, without those that were rejected.
    pub fn keep_accepted<T: Clone>(&mut self, all: &mut Vec<T>, key: fn(T) -> Key) {
        all.retain(|one| matches!(self.admit(&key(one.clone())), Ok(true)));
    }

    /// How a class is mangled. It is known once a draft that asked has been compiled.
    pub fn mangled(&mut self, record: RecordId, class: &CppType) -> Option<String> {
        self.file.manglings.push((record, class.clone()));
        self.findings.manglings.get(&record).cloned()
    }
}
