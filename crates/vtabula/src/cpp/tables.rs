//! The vtables of a Rust subclass.
//!
//! They are made when its first object is: what it inherits is copied from the tables that the C++
//! constructors left in that object, so inline, private and hidden functions need no symbol.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::any::{TypeId, type_name};
use core::hash::{Hash, Hasher};
use core::ptr;

use std::sync::OnceLock;

use super::abort::fail;
use super::blueprint::{Blueprint, Table, Word};
use super::rtti::abi;
use super::subclass::{ExtendedBy, Ownership};

/// The slots of a subclass's tables, while they are filled in.
#[derive(Debug)]
pub struct Patch<'a>(&'a mut [UnfinishedTable]);

/// A table that is being filled in.
#[derive(Debug)]
struct UnfinishedTable {
    slots: Vec<Word>,
    /// Each override behind a bridge, and then that bridge's key.
    bridged: Vec<[Word; 2]>,
}

/// What the function that `VTABULA_BRIDGE` defines points to. Its address is its key.
#[derive(Debug)]
#[repr(C)]
pub struct Bridge {
    /// Gives the C++ function for the slot, which looks for the key before the table's header.
    entry: unsafe extern "C" fn() -> Word,
    /// Calls the method at the address in its first argument.
    pub call: Word,
}

impl Patch<'_> {
    /// Overrides one slot, unless there is no `function`.
    pub fn set(&mut self, table: usize, slot: usize, function: Option<Word>) {
        if let Some(function) = function {
            self.0[table].slots[slot] = function;
        }
    }

    /// As [`set`](Self::set), for a function that C++ calls through a bridge.
    ///
    /// # Safety
    /// `VTABULA_BRIDGE` defines `bridge`, and this table uses it for no other function.
    pub unsafe fn set_bridged(
        &mut self,
        table: usize,
        slot: usize,
        function: Option<Word>,
        bridge: impl FnOnce() -> *const Bridge,
    ) {
        if let Some(function) = function {
            let bridge = bridge();
            // SAFETY: as the caller promises.
            self.0[table].slots[slot] = unsafe { ((*bridge).entry)() };
            self.0[table].bridged.push([function, bridge.cast()]);
        }
    }
}

/// The finished tables of one subclass.
pub(super) struct Tables {
    subclass: TypeId,
    /// The value for each vptr.
    address_points: Box<[*const Word]>,
    /// The next subclass in the same bucket.
    next: Link,
}

// SAFETY: the tables never change.
unsafe impl Send for Tables {}
// SAFETY: as above.
unsafe impl Sync for Tables {}

type Link = OnceLock<&'static Tables>;

/// Rust has no generic statics, so every subclass's tables are found here by its `TypeId`. That
/// leaves lifetimes out, on which no table depends.
static BUCKETS: [Link; 256] = [const { OnceLock::new() }; 256];

/// A `TypeId` is a hash already, so its first byte picks a bucket. That compiles to a constant.
struct FirstByteHasher(u64);

impl Hasher for FirstByteHasher {
    #[inline(always)]
    fn write(&mut self, bytes: &[u8]) {
        self.0 ^= bytes.first().copied().map_or(0, u64::from);
    }

    #[inline(always)]
    fn finish(&self) -> u64 {
        self.0
    }
}

#[inline(always)]
fn bucket(subclass: TypeId) -> &'static Link {
    let mut hash = FirstByteHasher(0);
    subclass.hash(&mut hash);
    &BUCKETS[hash.finish() as usize % BUCKETS.len()]
}

impl Tables {
    #[inline(always)]
    pub(super) fn find<C, T, O>() -> Option<&'static Self> {
        let subclass = typeid::of::<(C, T, O)>();
        let mut tables = *bucket(subclass).get()?;
        while tables.subclass != subclass {
            tables = tables.next.get()?;
        }
        Some(tables)
    }

    /// # Safety
    /// The C++ parts of `object` have just been built.
    #[inline(always)]
    pub(super) unsafe fn find_or_build<C: ExtendedBy<T>, T, O: Ownership<C, T>>(
        object: *mut u8,
    ) -> &'static Self {
        /// # Safety
        /// As for the function around it.
        #[cold]
        #[inline(never)]
        unsafe extern "C" fn register<C: ExtendedBy<T>, T, O: Ownership<C, T>>(
            object: *mut u8,
        ) -> *const () {
            let subclass = typeid::of::<(C, T, O)>();
            let destructors: Vec<Word> = O::destructors().into_iter().collect();
            // SAFETY: as the caller of `find_or_build` promises.
            let build = || unsafe {
                Tables::build(
                    subclass,
                    type_name::<T>(),
                    C::BLUEPRINT,
                    object,
                    &destructors,
                    C::patch,
                )
            };
            let mut tables = *bucket(subclass).get_or_init(build);
            while tables.subclass != subclass {
                tables = tables.next.get_or_init(build);
            }
            ptr::from_ref(tables).cast()
        }
        // SAFETY: `register` has this contract, and returns leaked `Tables`. It cannot unwind, so no
        // half-built object is left.
        Self::find::<C, T, O>().unwrap_or_else(|| unsafe { &*register::<C, T, O>(object).cast() })
    }

    /// # Safety
    /// As for `find_or_build`, and `blueprint` describes `object`.
    unsafe fn build(
        subclass: TypeId,
        name: &str,
        blueprint: Blueprint,
        object: *mut u8,
        destructors: &[Word],
        patch: fn(&mut Patch<'_>),
    ) -> &'static Self {
        let inherit = |table: &Table| {
            let mut slots = alloc::vec![pure_virtual as Word; table.slots];
            for (index, slot) in slots[..table.inherited].iter_mut().enumerate() {
                // SAFETY: a constructor pointed this vptr to a table of that many slots.
                *slot = unsafe { table.vptr(object).read_unaligned().add(index).read() };
            }
            slots
        };
        let base_slots: Vec<Vec<Word>> = blueprint.tables.iter().map(inherit).collect();
        let start =
            |slots: &Vec<Word>| UnfinishedTable { slots: slots.clone(), bridged: Vec::new() };
        let mut unfinished: Vec<UnfinishedTable> = base_slots.iter().map(start).collect();
        patch(&mut Patch(&mut unfinished));

        // SAFETY: the parts are built.
        let rtti = unsafe { abi::Descriptors::new(name, blueprint, object) };
        let tables = blueprint.tables.iter().zip(base_slots).zip(unfinished);
        let address_points =
            tables.map(|((table, base_slots), UnfinishedTable { mut slots, bridged })| {
                if let Some(first) = table.destructor {
                    slots[first..][..destructors.len()].copy_from_slice(destructors);
                }
                let [base_header, header] = rtti.headers(table);
                slots.push(leak_vtable(base_header, base_slots).cast());
                if bridged.iter().any(|[_, key]| header.contains(key)) {
                    fail("an offset in a vtable equals the address of a bridge");
                }
                leak_vtable([bridged.as_flattened(), &header].concat(), slots)
            });
        let address_points = address_points.collect();
        Box::leak(Box::new(Self { subclass, address_points, next: OnceLock::new() }))
    }

    /// # Safety
    /// These tables were built from `blueprint`, and `object` is whole but for its vptrs.
    #[inline(always)]
    pub(super) unsafe fn install(&self, blueprint: Blueprint, object: *mut u8) {
        for (index, table) in blueprint.tables.iter().enumerate() {
            // SAFETY: there is an address point for each table, and a vptr at its offset.
            unsafe { table.vptr(object).write_unaligned(*self.address_points.get_unchecked(index)) }
        }
    }

    /// Which of the tables a vptr points to.
    pub(super) fn position(&self, address_point: *const Word) -> Option<usize> {
        self.address_points.iter().position(|&own| own == address_point)
    }
}

/// Puts a vtable in memory that is never freed, and gives its address point.
fn leak_vtable(mut header: Vec<Word>, slots: Vec<Word>) -> *const Word {
    let address_point = header.len();
    header.extend(slots);
    // A leak checker counts only pointers into a block, which a table without slots would lack.
    header.push(ptr::null());
    header.leak().as_ptr().wrapping_add(address_point)
}

extern "C" fn pure_virtual() -> ! {
    fail("pure virtual method called")
}
