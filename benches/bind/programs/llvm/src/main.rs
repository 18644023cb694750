//! Counts the instructions of each kind in a file of LLVM IR: `llvm-bench FILE`.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::error::Error;
use std::ffi::{CStr, c_char};
use std::rc::Rc;

use llvm::{Function, FunctionPass, LLVMContext, PassManager, SMDiagnostic, StringRef};
use vtabula::cpp::Own;

include!(concat!(env!("OUT_DIR"), "/llvm.rs"));

/// LLVM tells a pass by this address.
static mut ID: c_char = 0;

struct Census(Rc<RefCell<BTreeMap<&'static CStr, u32>>>);

#[vtabula::cpp]
impl llvm::FunctionPassImpl for Census {
    fn run_on_function(&self, function: &Function) -> bool {
        let mut counts = self.0.borrow_mut();
        for block in function {
            for instruction in block {
                // SAFETY: the name of an opcode is a string literal.
                let name = unsafe { CStr::from_ptr(instruction.get_opcode_name()) };
                *counts.entry(name).or_default() += 1;
            }
        }
        false
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let file = std::env::args().nth(1).ok_or("give a file")?;
    let counts = Rc::default();
    // SAFETY: the file's name outlives the call, and the context outlives the module and the passes.
    unsafe {
        let (context, error) = (Own::new(LLVMContext::new()), Own::new(SMDiagnostic::new()));
        let file = StringRef::new_char_ptr_size(file.as_ptr().cast(), file.len());
        let module = llvm::parse_ir_file_default(file, &error, &context);
        let passes = Own::new(PassManager::new());
        let census = Census(Rc::clone(&counts));
        passes.add(FunctionPass::subclass(FunctionPass::new(&raw mut ID), census).upcast());
        passes.run(module.get().ok_or("the file is no LLVM IR")?);
    }
    for (name, count) in counts.take() {
        println!("{} {count}", name.to_str()?);
    }
    Ok(())
}
