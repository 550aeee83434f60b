"""Teaches numba our structs and arrays, and turns a kernel into a free-standing LLVM module."""

# mypy: allow-untyped-decorators, allow-subclassing-any

import operator
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from types import SimpleNamespace
from typing import Any, get_args

import llvmlite.binding as llvm
import numba
from llvmlite import ir
from numba import extending, types
from numba.core import config
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.compiler_lock import global_compiler_lock
from numba.core.imputils import lower_setattr_generic
from numba.core.typeconv import Conversion
from numba.core.typed_passes import NopythonRewrites
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate, infer_global
from numba.core.untyped_passes import InlineInlinables

from sexpr.collector import collector_paused
from sexpr.emit.values import declare
from sexpr.jit.machine_code import optimise

from . import bounds, libm
from .fingerprint import Fingerprints
from .intrinsics import Intrinsic
from .kernels import Kernel
from .structs import Kind, Struct, dtype_of, element_of, fields_of, for_each_type, hints_of, kind_of


class _Library(JITCodeLibrary):
    """One kernel's code as numba wrote it, which numba neither optimises nor loads.

    numba would do both for every kernel, each time with all that it calls: most of the time that
    compiling takes. `assembly` links the libraries, and they are optimised together, once.
    """

    codegen = SimpleNamespace(set_env=lambda *_: None)

    def add_ir_module(self, module: Any) -> None:
        libm.hide_from_optimiser(module)
        self.size = sum(len(block.instructions) for f in module.functions for block in f.blocks)
        self.size += sum(getattr(callee, "size", 0) for callee in self._linking_libraries)
        if self.size > _LARGEST_INLINED:
            for function in filter(lambda function: function.blocks, module.functions):
                function.attributes.discard("alwaysinline")
                function.attributes.add("noinline")
        if module.name == "cfunc_wrapper":
            _simplify_wrapper(next(function for function in module.functions if function.blocks))
        super().add_ir_module(module)

    def add_llvm_module(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout
        self._final_module.link_in(module)

    def finalize(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        return 0

    def linked(self) -> Any:
        """A new module that holds this kernel and all that it calls."""
        module, libraries = self._final_module.clone(), [self]
        for library in libraries:
            for callee in library._linking_libraries if isinstance(library, _Library) else ():
                if callee not in libraries:
                    libraries.append(callee)
                    module.link_in(callee._get_module_for_linking(), preserve=True)
        return module


def _simplify_wrapper(wrapper: Any) -> None:
    """Let LLVM inline a kernel into its C wrapper, and have that trap where it would call Python.

    The exception stays in use, so that `assembly` sees whether the kernel has any.
    """
    steps = (step for block in wrapper.blocks for step in block.instructions)
    call, into_python, *_ = (step for step in steps if step.opname == "call")
    call.attributes.discard("noinline")
    failed = into_python.parent
    failed.instructions, failed.terminator = [], None
    builder = ir.IRBuilder(failed)
    exception = builder.load(call.args[1])
    builder.asm(ir.FunctionType(ir.VoidType(), [exception.type]), "", "r", [exception], True)
    builder.call(declare(wrapper.module, "llvm.trap", ir.FunctionType(ir.VoidType(), [])), [])
    builder.unreachable()


class _Pipeline(Compiler):
    """numba's own pipeline, with a library that sees each kernel's code before LLVM does."""

    def compile_extra(self, function: Any) -> Any:
        self.state.library = _Library(self.state.targetctx.codegen(), function.__qualname__)
        return super().compile_extra(function)

    def define_pipelines(self) -> list[Any]:
        [pipeline] = super().define_pipelines()
        pipeline.passes = [each for each in pipeline.passes if each[0] not in _IDLE_PASSES]
        pipeline.finalize()
        return [pipeline]


_IDLE_PASSES = NopythonRewrites, InlineInlinables
"""These take a tenth of the time, for array expressions and inlining that kernels do not have."""

_OPTIONS = {
    "_nrt": False,
    "error_model": "numpy",
    "boundscheck": False,
    "forceinline": True,
    "pipeline_class": _Pipeline,
}
_SCALARS = {int: types.int64, float: types.float64, bool: types.boolean, type(None): types.none}
_LARGEST_INLINED = 2_000
"""A kernel of more instructions than this, with its callees, is never inlined. That would save
little, and LLVM's time grows faster than a function's size."""
_BYTES = ir.IntType(8).as_pointer()
_fingerprints: ContextVar[Fingerprints | None] = ContextVar("fingerprints", default=None)

for _symbol, _address in bounds.imports().items():
    llvm.add_symbol(_symbol, _address)  # numba links a copy of each kernel for itself


def assembly(kernel: Kernel, fingerprints: Fingerprints) -> str:
    """An LLVM module for `NativeCode`, which needs nothing of numba or Python when it runs."""
    name, token = kernel.function.__name__, _fingerprints.set(fingerprints)
    try:
        with _settings_overridden(), collector_paused():
            compiled = numba.cfunc(_signature(kernel), **_OPTIONS)(kernel.function)
            text = str(compiled._library.linked())
    finally:
        _fingerprints.reset(token)
    with llvm.create_context() as context, llvm.parse_assembly(text, context) as module:
        libm.link_our_own(module, context)
        for value in [*module.functions, *module.global_variables]:
            if not value.is_declaration:
                value.linkage = "internal"
        entry = module.get_function(compiled.native_name)
        entry.name, entry.linkage = "score", "external"
        optimise(module, is_vectorised=False)
        called = [function.name for function in module.functions if function.is_declaration]
        names = [*called, *(each.name for each in module.global_variables)]
        if any(each.startswith(("NRT_", "Py", ".const.pickle")) for each in names):
            raise TypeError(f"the kernel {name} can raise or allocate")
        libm.require_portable(name, [each for each in called if each != bounds.CHECK])
        return str(module)


def callee_type(kernel: Kernel) -> Any:
    fingerprints = _fingerprints.get() or Fingerprints(Kernel)
    return numba.typeof(_dispatcher(kernel, fingerprints.of(kernel)))


@cache  # its type holds it only weakly
def _dispatcher(kernel: Kernel, fingerprint: str | None) -> Any:
    """Compile a kernel as a callee, anew for each fingerprint, as its globals may change."""
    options = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, **_OPTIONS}
    return numba.njit(_signature(kernel), **options)(kernel.function)


@contextmanager
def _settings_overridden() -> Iterator[None]:
    """Compile with the JIT on and fully optimised, whatever the user sets for other code."""
    with global_compiler_lock:
        config.reload_config()
        usual = config.DISABLE_JIT, config.OPT, config.BOUNDSCHECK
        config.DISABLE_JIT, config.OPT, config.BOUNDSCHECK = False, type(config.OPT)(3), None
        try:
            yield
        finally:
            config.DISABLE_JIT, config.OPT, config.BOUNDSCHECK = usual


def intrinsic_type(intrinsic: Intrinsic) -> Any:
    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        return intrinsic.emit(builder, *arguments) or context.get_dummy_value()

    signature = _signature(intrinsic)

    class Template(AbstractTemplate):
        key = intrinsic

        def generic(self, arguments: Any, _: Any) -> Any:
            pairs = zip(arguments, signature.args, strict=True)
            return signature if all(self.context.can_convert(*pair) for pair in pairs) else None

    extending.lower_builtin(intrinsic, *signature.args)(emit)
    numba.core.registry.cpu_target.target_context.refresh()
    return types.Function(Template)


def _signature(function: Kernel | Intrinsic) -> Any:
    return _type(function.result)(*map(_type, function.parameters))


@for_each_type
def _type(hint: Any) -> Any:
    if hint in _SCALARS:
        return _SCALARS[hint]
    match kind_of(hint):
        case Kind.ARRAY:
            return ArrayType(element_of(hint))
        case Kind.STRUCT:
            return StructType(hint)
        case Kind.TUPLE:
            return types.BaseTuple.from_types([*map(_type, hints_of(hint).values())], hint)
    parameters, result = get_args(hint)
    signature = _type(result or type(None))(*map(_type, parameters))
    return types.ExternalFunctionPointer(signature, get_pointer=id)


class StructType(types.Type):
    def __init__(self, struct: type[Struct]) -> None:
        self.struct = struct
        super().__init__(f"{struct.__module__}.{struct.__qualname__}")

    @property
    def key(self) -> Any:
        """The struct's class, since numba would take two structs of one name to be the same."""
        return self.struct

    def can_convert_to(self, _: Any, other: Any) -> Any:
        is_base = isinstance(other, StructType) and issubclass(self.struct, other.struct)
        return Conversion.safe if is_base else None


class ArrayType(types.Type):
    def __init__(self, element: Any) -> None:
        self.element = element
        self.holds_records = issubclass(element, Struct)
        self.stored = types.uint8 if self.holds_records else numba.from_dtype(dtype_of(element))
        super().__init__(f"Array[{element.__module__}.{element.__qualname__}]")

    @property
    def key(self) -> Any:
        return self.element

    @property
    def item(self) -> Any:
        if self.holds_records:
            return StructType(self.element)
        return types.int64 if isinstance(self.stored, types.Integer) else self.stored


@extending.register_model(StructType)
@extending.register_model(ArrayType)
class _Pointer(extending.models.PrimitiveModel):
    def __init__(self, manager: Any, type_: Any) -> None:
        target = manager.lookup(getattr(type_, "stored", types.uint8)).get_data_type()
        super().__init__(manager, type_, target.as_pointer())


@extending.lower_cast(StructType, StructType)
def _as_base(context: Any, builder: Any, source: Any, target: Any, value: Any) -> Any:
    return value


@extending.infer_getattr
class _Fields(AttributeTemplate):
    key = StructType

    def generic_resolve(self, type_: StructType, name: str) -> Any:
        field = fields_of(type_.struct).get(name)
        return field and _type(field.hint)


def _field(context: Any, builder: Any, type_: StructType, struct: Any, name: str) -> Any:
    """The field's type and a pointer to it. A bool uses the low byte of its word."""
    field = fields_of(type_.struct)[name]
    place = builder.gep(struct, [ir.IntType(64)(field.offset)], inbounds=True)
    held = _type(field.hint)
    return held, builder.bitcast(place, context.get_data_type(held).as_pointer())


@extending.lower_getattr_generic(StructType)
def _get_field(context: Any, builder: Any, type_: StructType, struct: Any, name: str) -> Any:
    return context.unpack_value(builder, *_field(context, builder, type_, struct, name))


@lower_setattr_generic(StructType)
def _set_field(context: Any, builder: Any, signature: Any, arguments: Any, name: str) -> None:
    (type_, given), (struct, value) = signature.args, arguments
    held, place = _field(context, builder, type_, struct, name)
    value = context.cast(builder, value, given, held)
    if isinstance(held, ArrayType) and type_.struct.layout is not None:
        value = bounds.untagged(builder, value)
    context.pack_value(builder, held, value, place)


def _indexing(operation: Any, signature: Callable[[ArrayType], Any]) -> None:
    @infer_global(operation)
    class Template(AbstractTemplate):
        def generic(self, arguments: Any, _: Any) -> Any:
            array, index = arguments[:2]
            fits = isinstance(array, ArrayType) and isinstance(index, types.Integer)
            return signature(array) if fits else None


_indexing(operator.getitem, lambda array: array.item(array, types.int64))
_indexing(operator.setitem, lambda array: types.none(array, types.int64, array.item))


def _item(builder: Any, type_: ArrayType, array: Any, index: Any) -> Any:
    size = dtype_of(type_.element).itemsize
    if type_.holds_records:
        index = builder.mul(index, index.type(size))
    return bounds.checked(builder, builder.gep(array, [index], inbounds=True), size)


@extending.lower_builtin(operator.getitem, ArrayType, types.int64)
def _get_item(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    type_ = signature.args[0]
    place = _item(builder, type_, *arguments)
    if type_.holds_records:
        return place
    return context.cast(builder, builder.load(place), type_.stored, type_.item)


@extending.lower_builtin(operator.setitem, ArrayType, types.int64, types.Any)
def _set_item(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
    type_, (array, index, value) = signature.args[0], arguments
    place = _item(builder, type_, array, index)
    if type_.holds_records:
        size = index.type(dtype_of(type_.element).itemsize)
        move = builder.module.declare_intrinsic("llvm.memmove", [_BYTES, _BYTES, size.type])
        builder.call(move, [place, value, size, ir.IntType(1)(0)])
    else:
        builder.store(context.cast(builder, value, type_.item, type_.stored), place)
