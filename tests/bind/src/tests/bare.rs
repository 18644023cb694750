use std::sync::Arc;

use crate::bare::*;

struct Triple(#[allow(dead_code)] Arc<()>);

#[vtabula::cpp]
impl FilterImpl for Triple {
    unsafe fn accept(&self, value: i32) -> i32 {
        3 * value
    }
}

#[test]
fn a_library_without_rtti_exceptions_or_inline_symbols_is_subclassed() {
    let alive = Arc::new(());
    unsafe {
        let filter = Filter::subclass(Filter::new(), Triple(alive.clone()));
        assert_eq!((filter.run(2), filter.inline_only(), filter.bias()), (1106, 8, 100));
        assert_eq!(consume(filter.upcast::<Filter>().into_raw()), 1103);
    }
    assert_eq!(Arc::strong_count(&alive), 1);
    assert_eq!(self_test(), Ok(()));
}
