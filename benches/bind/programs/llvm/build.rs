fn main() -> Result<(), vtabula_bind::Error> {
    vtabula_bind::Builder::new("llvm")
        .flag("-I/usr/lib/llvm-19/include")
        .header("llvm/IR/LLVMContext.h")
        .header("llvm/IR/LegacyPassManager.h")
        .header("llvm/IR/Module.h")
        .header("llvm/IRReader/IRReader.h")
        .header("llvm/Pass.h")
        .header("llvm/Support/SourceMgr.h")
        .class("llvm::BasicBlock")
        .class("llvm::Function")
        .class("llvm::FunctionPass")
        .class("llvm::Instruction")
        .class("llvm::LLVMContext")
        .class("llvm::SMDiagnostic")
        .class("llvm::StringRef")
        .class("llvm::legacy::PassManager")
        .function("llvm::parseIRFile")
        .annotate("llvm::BasicBlock", |it| it.safe_iter())
        .annotate("llvm::Function", |it| it.safe_iter())
        .annotate("llvm::FunctionPass::runOnFunction", |it| it.safe())
        .annotate("llvm::Instruction::getOpcodeName() const", |it| it.safe())
        .annotate("llvm::Pass", |it| it.single_thread())
        .annotate("llvm::legacy::PassManager::add", |it| it.owned("0").non_null("0"))
        .build()?;
    println!("cargo::rustc-link-search=/usr/lib/llvm-19/lib");
    println!("cargo::rustc-link-lib=LLVM-19");
    Ok(())
}
