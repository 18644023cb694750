// Counts the instructions of each kind in a file of LLVM IR: twin FILE.
#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Pass.h>
#include <llvm/Support/SourceMgr.h>

#include <iostream>
#include <map>

using Counts = std::map<std::string, int>;

struct Census : llvm::FunctionPass {
  static inline char id;
  Counts& counts;

  explicit Census(Counts& counts) : FunctionPass(id), counts(counts) {}
  bool runOnFunction(llvm::Function& function) override {
    for (auto& block : function)
      for (auto& instruction : block) ++counts[instruction.getOpcodeName()];
    return false;
  }
};

int main(int, char** arguments) {
  llvm::LLVMContext context;
  llvm::SMDiagnostic error;
  auto module = llvm::parseIRFile(arguments[1], error, context);
  if (!module) return 1;
  Counts counts;
  llvm::legacy::PassManager passes;
  passes.add(new Census(counts));
  passes.run(*module);
  for (auto& [name, count] : counts) std::cout << name << ' ' << count << '\n';
}
