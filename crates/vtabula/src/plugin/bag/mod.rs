//! Objects from any libraries, packed into an array per type.

mod run;

use alloc::vec::Vec;
use core::fmt;
use core::marker::PhantomData;

use super::handle::Handle;
use super::interface::StableInterface;
use crate::batch::private::EveryElement;
use crate::batch::{Sequential, View, view, view_mut};
pub(crate) use run::Run;

/// Holds objects from any number of plugins, and from the host, in an array per type. A batch call
/// crosses once for each type, to a loop that the type's own compiler has inlined the method into.
///
/// Elements and results come type by type, and within a type in the order they were pushed.
///
/// ```
/// use vtabula::{interface, plugin::Bag};
///
/// #[interface(stable)]
/// pub trait Voice {
///     fn level(&self) -> f32;
///     fn fade(&mut self, by: f32);
/// }
/// # struct Tone(f32);
/// # impl Voice for Tone {
/// #     fn level(&self) -> f32 { self.0 }
/// #     fn fade(&mut self, by: f32) { self.0 *= by }
/// # }
/// # let from_some_plugin = |level| -> Box<dyn Voice> { Box::new(Tone(level)) };
///
/// let mut voices: Bag<dyn Voice> = Bag::new();
/// voices.push(from_some_plugin(1.0));
/// voices.push(from_some_plugin(0.5));
/// voices.batch_mut().fade(0.5);
/// assert_eq!(voices.batch().level().into_vec(), [0.5, 0.25]);
/// ```
pub struct Bag<D: ?Sized> {
    /// Invariant: none is empty, but after a panic. Their interfaces were compared with that of `D`.
    runs: Vec<Run>,
    objects: PhantomData<Handle<D>>,
}

impl<D: ?Sized> Bag<D> {
    /// An empty bag.
    pub const fn new() -> Self {
        Self { runs: Vec::new(), objects: PhantomData }
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.runs.iter().map(Run::len).sum()
    }

    /// Whether it has no elements.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Drops all elements.
    pub fn clear(&mut self) {
        self.runs.clear();
    }

    pub(crate) fn runs(&self) -> &[Run] {
        &self.runs
    }
}

impl<D: ?Sized + StableInterface + 'static> Bag<D> {
    /// Adds a `Box<D>` or a [`Handle<D>`]. Its value moves into the bag.
    pub fn push(&mut self, object: impl Into<Handle<D>>) {
        let proxy = object.into().proxy;
        let table = proxy.object.table;
        // An empty run's library may be gone, and another may have a table at the same address.
        let found = self.runs.iter().position(|run| run.table == table && run.len() > 0);
        // SAFETY: a handle that is not behind a reference owns a box, so its library is loaded.
        unsafe {
            let index = found.unwrap_or_else(|| {
                self.runs.push(Run::new(table));
                self.runs.len() - 1
            });
            self.runs[index].push(proxy);
        }
    }

    /// Drops the elements for which `keep` is false. The others keep their order.
    pub fn retain(&mut self, mut keep: impl FnMut(&mut D) -> bool) {
        for run in &mut self.runs {
            // SAFETY: the proxy is borrowed exclusively, and by the invariant it is one for a `D`.
            run.retain(|proxy| keep(unsafe { &mut *D::__proxy(proxy) }));
        }
        self.runs.retain(|run| run.len() > 0);
    }

    /// The elements, in the order of a batch call's results.
    pub fn iter(&self) -> impl Iterator<Item = &D> {
        // SAFETY: by the invariant, each proxy is one for a `D`.
        unsafe {
            let handles = self.runs.iter().flat_map(|run| run.handles::<D>());
            handles.map(|handle| &*D::__proxy((&raw const handle.proxy).cast_mut()))
        }
    }

    /// As [`iter`](Self::iter), to change them.
    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut D> {
        // SAFETY: as in `iter`. Nothing can move a proxy out of a `&mut D`.
        unsafe {
            let handles = self.runs.iter_mut().flat_map(|run| run.handles_mut::<D>());
            handles.map(|handle| &mut *D::__proxy(&mut handle.proxy))
        }
    }

    /// Lends a view with the trait's `&self` methods. Each calls the method on every element.
    #[inline]
    pub fn batch(&self) -> &View<Self> {
        // SAFETY: the loops run on this thread.
        unsafe { view::<EveryElement, _, Sequential>(self) }
    }

    /// As [`batch`](Self::batch), with the `&mut self` methods too.
    #[inline]
    pub fn batch_mut(&mut self) -> &mut View<Self> {
        // SAFETY: the bag owns its elements, and the loops run on this thread.
        unsafe { view_mut::<EveryElement, _, Sequential>(self) }
    }
}

impl<D: ?Sized> Default for Bag<D> {
    fn default() -> Self {
        Self::new()
    }
}

impl<D: ?Sized> fmt::Debug for Bag<D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Bag").field("len", &self.len()).field("types", &self.runs.len()).finish()
    }
}

impl<D: ?Sized + StableInterface + 'static, T: Into<Handle<D>>> Extend<T> for Bag<D> {
    fn extend<I: IntoIterator<Item = T>>(&mut self, objects: I) {
        objects.into_iter().for_each(|object| self.push(object));
    }
}

impl<D: ?Sized + StableInterface + 'static, T: Into<Handle<D>>> FromIterator<T> for Bag<D> {
    fn from_iter<I: IntoIterator<Item = T>>(objects: I) -> Self {
        let mut bag = Self::new();
        bag.extend(objects);
        bag
    }
}
