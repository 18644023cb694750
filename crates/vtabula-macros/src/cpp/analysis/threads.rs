//! Which threads may use an object.

use vtabula_abi::ClassId;

use crate::cpp::program::Program;

impl Program {
    /// Whether the class or a base is declared `send`.
    pub fn is_send(&self, id: ClassId) -> bool {
        self.class_and_bases(id).into_iter().any(|id| self.record(id).options.is_send)
    }

    /// Whether the class or a base is declared `sync`.
    pub fn is_sync(&self, id: ClassId) -> bool {
        self.class_and_bases(id).into_iter().any(|id| self.record(id).options.is_sync)
    }

    /// Whether C++ uses an object only on the thread that made it. A class that does not cross threads
    /// takes that from a base, if every base with virtual methods has it: C++ may call through each alone.
    pub fn is_single_thread(&self, id: ClassId) -> bool {
        if self.record(id).options.is_single_thread {
            return true;
        }
        if self.is_send(id) || self.is_sync(id) {
            return false;
        }
        let bases = self.classes[id].bases.iter().map(|base| base.class);
        let (promised, others): (Vec<_>, Vec<_>) =
            bases.partition(|&base| self.is_single_thread(base));
        !promised.is_empty() && others.iter().all(|&base| !self.layout(base).is_polymorphic)
    }

    /// Whether overrides on two threads could race on the C++ parts of an object. Its members do not
    /// tell, as a `safe` function of any crate may take the class.
    pub fn base_may_race(&self, id: ClassId) -> bool {
        !self.is_single_thread(id)
            && !self.is_sync(id)
            && self.class_and_bases(id).into_iter().any(|id| self.record(id).has_constructor())
    }
}
