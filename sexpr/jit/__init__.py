"""From LLVM's text to machine code in this process, with a cache of it on disk."""
