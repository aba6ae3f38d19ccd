//===- TidyScope.cpp - Keeps clang-tidy out of system headers -------------===//
//
// A plugin for scripts/lint. clang-tidy reports nothing in system headers, but
// several checks still walk all of them, which for MLIR's is five sixths of its
// time. Like clangd, this limits the walk to the project's own declarations.
//
//===----------------------------------------------------------------------===//

#include "clang/AST/ASTConsumer.h"
#include "clang/AST/ASTContext.h"
#include "clang/Frontend/FrontendPluginRegistry.h"

using namespace clang;

namespace {
struct LimitScope : ASTConsumer {
  void HandleTranslationUnit(ASTContext &context) override {
    std::vector<Decl *> scope;
    for (Decl *decl : context.getTranslationUnitDecl()->decls())
      if (!context.getSourceManager().isInSystemHeader(decl->getLocation()))
        scope.push_back(decl);
    context.setTraversalScope(scope);
  }
};

struct TidyScope : PluginASTAction {
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &,
                                                 StringRef) override {
    return std::make_unique<LimitScope>();
  }
  bool ParseArgs(const CompilerInstance &,
                 const std::vector<std::string> &) override {
    return true;
  }
  ActionType getActionType() override { return AddBeforeMainAction; }
};
} // namespace

static FrontendPluginRegistry::Add<TidyScope>
    registration("tidy-scope", "Skips the declarations of system headers");
