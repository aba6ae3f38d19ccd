//===- TkBase.td - The tk dialect and its enums ------------*- tablegen -*-===//

#ifndef TK_DIALECT_TK_IR_TKBASE_TD
#define TK_DIALECT_TK_IR_TKBASE_TD

include "mlir/IR/EnumAttr.td"
include "mlir/IR/OpBase.td"

def Tk_Dialect : Dialect {
  let name = "tk";
  let cppNamespace = "::mlir::tk";
  let summary = "Tensor ops with one meaning on every target";
  let useDefaultAttributePrinterParser = 1;
  let extraClassDeclaration = [{
    /// Marks a function argument whose buffer the function may overwrite.
    static constexpr ::llvm::StringLiteral kDonatedAttrName = "tk.donated";

  private:
    void registerSupportOps();
    void registerKernelOps();
  }];
}

class Tk_Op<string mnemonic, list<Trait> traits = []>
    : Op<Tk_Dialect, mnemonic, traits>;

def Tk_CombinerKind : I32Enum<"CombinerKind", "how two elements combine", [
    I32EnumCase<"Assign", 0, "assign">,
    I32EnumCase<"Add", 1, "add">,
    I32EnumCase<"Sub", 2, "sub">,
    I32EnumCase<"Mul", 3, "mul">,
    I32EnumCase<"Min", 4, "min">,
    I32EnumCase<"Max", 5, "max">,
    I32EnumCase<"LogAddExp", 6, "logaddexp">]> {
  let cppNamespace = "::mlir::tk";
}
def Tk_CombinerKindAttr : EnumAttr<Tk_Dialect, Tk_CombinerKind, "kind"> {
  let assemblyFormat = "`<` $value `>`";
}

def Tk_OutOfBounds : I32Enum<"OutOfBounds", "what a bad index does", [
    I32EnumCase<"Error", 0, "error">,
    I32EnumCase<"Skip", 1, "skip">]> {
  let cppNamespace = "::mlir::tk";
}
def Tk_OutOfBoundsAttr : EnumAttr<Tk_Dialect, Tk_OutOfBounds, "out_of_bounds"> {
  let assemblyFormat = "`<` $value `>`";
}

#endif // TK_DIALECT_TK_IR_TKBASE_TD
