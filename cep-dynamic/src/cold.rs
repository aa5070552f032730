//! Keeps rare work from swelling the code around it.

#[cold]
#[inline(never)]
pub(crate) fn out_of_line<T>(call: impl FnOnce() -> T) -> T {
    call()
}

/// For work that cannot panic. An `extern "C"` function never unwinds, so its caller needs no code to
/// drop its values in that case, and can keep them in registers.
#[cold]
#[inline(never)]
pub(crate) extern "C" fn infallibly<T>(call: impl FnOnce() -> T) -> T {
    call()
}
