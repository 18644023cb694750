//! What [`size`](super::size) reports.

use std::iter::Sum;
use std::ops::AddAssign;

use serde::Serialize;

use crate::model::{FileAddress, Language, VtableId};

/// What dynamic dispatch costs one file.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct SizeReport {
    /// All code and data that the file loads, for scale.
    pub loaded_bytes: u64,
    /// The whole cost. Every byte is counted once.
    pub total: Cost,
    /// The cost of each concrete type or class.
    pub by_type: Breakdown,
    /// The cost of each trait, or of each root base class.
    pub by_interface: Breakdown,
    /// The cost of each crate, or of each outermost namespace.
    pub by_namespace: Breakdown,
    /// Tables that the file holds more than once, costliest first.
    pub duplicates: Vec<Duplicate>,
    /// What could not be measured in this file, as sentences.
    pub limits: Vec<String>,
}

/// Bytes, by what they hold.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Cost {
    /// How many tables there are.
    pub tables: u64,
    /// The tables themselves, with their VTTs.
    pub table_bytes: u64,
    /// Type information and its names.
    pub rtti_bytes: u64,
    /// The load-time relocations of tables and RTTI.
    pub relocation_bytes: u64,
    /// Code that nothing but a table keeps alive.
    pub code_bytes: u64,
    /// Constants, their relocations and unwind tables that only such code needs.
    pub data_bytes: u64,
    /// The sum of the five.
    pub total_bytes: u64,
}

impl Cost {
    /// Fills in the total.
    pub(super) fn summed(self) -> Self {
        let total_bytes = self.table_bytes
            + self.rtti_bytes
            + self.relocation_bytes
            + self.code_bytes
            + self.data_bytes;
        Self { total_bytes, ..self }
    }
}

impl AddAssign for Cost {
    fn add_assign(&mut self, other: Self) {
        self.tables += other.tables;
        self.table_bytes += other.table_bytes;
        self.rtti_bytes += other.rtti_bytes;
        self.relocation_bytes += other.relocation_bytes;
        self.code_bytes += other.code_bytes;
        self.data_bytes += other.data_bytes;
        self.total_bytes += other.total_bytes;
    }
}

impl Sum for Cost {
    fn sum<I: Iterator<Item = Self>>(costs: I) -> Self {
        let mut sum = Self::default();
        costs.for_each(|cost| sum += cost);
        sum
    }
}

/// One way to divide the total: `groups` and `shared` add up to it.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Breakdown {
    /// Costliest first.
    pub groups: Vec<Group>,
    /// What several groups keep alive, so that removing one of them frees none of it.
    pub shared: Cost,
}

/// The tables of one type, interface or namespace. Classes that only share a name are apart.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Group {
    /// `None` gathers the tables that the file does not name.
    pub name: Option<String>,
    /// The language of the tables.
    pub language: Language,
    /// The tables, in order.
    #[serde(skip)]
    pub vtables: Vec<VtableId>,
    /// What belongs to this group and to no other.
    #[serde(flatten)]
    pub cost: Cost,
    /// How much smaller the file would be without these tables. This takes in other groups' tables
    /// that only this group's code uses, so savings do not add up.
    pub saving_bytes: u64,
}

impl Group {
    /// The name, or what stands for it.
    pub fn label(&self) -> &str {
        self.name.as_deref().unwrap_or("(unnamed)")
    }
}

/// Several tables for one type and trait.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Duplicate {
    /// The concrete type.
    #[serde(rename = "type")]
    pub type_name: Option<String>,
    /// The trait.
    pub interface: Option<String>,
    /// Where each copy starts.
    pub addresses: Vec<FileAddress>,
    /// The bytes and relocations of every copy but the first.
    pub wasted_bytes: u64,
}
