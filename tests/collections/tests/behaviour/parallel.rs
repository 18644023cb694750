//! Parallel batches give what a loop gives.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use vtabula::{PolyBag, PolyVec, interface};

#[interface]
trait Account: Send + Sync {
    fn balance(&self) -> u64;
    fn deposit(&mut self, amount: u64) -> u64;
    fn report(&self, total: &AtomicU64) {
        total.fetch_add(self.balance(), Relaxed);
    }
    fn receipt(&self, token: Arc<()>, fails_at: u64) -> Arc<()> {
        if self.balance() == fails_at {
            resume_unwind(Box::new("refused"));
        }
        token
    }
}

macro_rules! accounts {
    ($($type:ty)*) => {$(
        impl Account for $type {
            fn balance(&self) -> u64 {
                *self as u64
            }
            fn deposit(&mut self, amount: u64) -> u64 {
                *self += amount as $type;
                self.balance()
            }
        }
    )*};
}
accounts!(u16 u32 i64);

fn accounts(len: u16) -> PolyVec<dyn Account> {
    let mut accounts = PolyVec::new();
    for balance in 0..len {
        match balance % 7 {
            0 => accounts.push(balance),
            1 | 2 => accounts.push(u32::from(balance)),
            _ => accounts.push(i64::from(balance)),
        }
    }
    accounts
}

#[test]
fn results_keep_their_order() {
    for len in [0, 1, 17, if cfg!(miri) { 40 } else { 20_000 }] {
        let mut accounts = accounts(len);
        let expected: Vec<u64> = (5..5 + u64::from(len)).collect();
        assert_eq!(accounts.par_batch_mut().deposit(5).into_vec(), expected);
        assert_eq!(accounts.par_batch().balance().into_vec(), expected);
        assert_eq!(accounts.par_batch().balance().sum::<u64>(), expected.iter().sum());

        let bag = PolyBag::from(accounts);
        assert!(
            bag.par_batch().balance().into_iter().eq(bag.iter().map(|account| account.balance()))
        );
        assert_eq!(bag.par_batch().balance().sum::<u64>(), expected.iter().sum());
        let total = AtomicU64::new(0);
        bag.par_batch().report(&total);
        assert_eq!(total.into_inner(), expected.iter().sum());
    }
}

#[test]
fn a_panic_on_one_thread_drops_every_result() {
    let (accounts, token) = (accounts(100), Arc::new(()));
    for fails_at in (0..100).step_by(9) {
        let receipts = accounts.par_batch().receipt(token.clone(), fails_at);
        assert!(catch_unwind(AssertUnwindSafe(|| receipts.into_vec())).is_err());
        assert_eq!(Arc::strong_count(&token), 1);
    }
}
