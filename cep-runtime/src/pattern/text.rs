use core::fmt;

/// The value of a `param` of type `str`. Its setter takes a `&'static str` or a `String`.
#[derive(Clone)]
pub struct Text(Kept);

#[derive(Clone)]
enum Kept {
    Static(&'static str),
    #[cfg(feature = "alloc")]
    Owned(Shared),
}

/// A held match keeps the parameters, and a clone of this allocates nothing.
#[cfg(all(feature = "alloc", target_has_atomic = "ptr"))]
type Shared = alloc::sync::Arc<str>;
#[cfg(all(feature = "alloc", not(target_has_atomic = "ptr")))]
type Shared = alloc::boxed::Box<str>;

impl Text {
    #[doc(hidden)]
    pub const fn from_static(text: &'static str) -> Self {
        Self(Kept::Static(text))
    }
}

impl AsRef<str> for Text {
    #[inline]
    fn as_ref(&self) -> &str {
        match &self.0 {
            Kept::Static(text) => text,
            #[cfg(feature = "alloc")]
            Kept::Owned(text) => text,
        }
    }
}

impl From<&'static str> for Text {
    fn from(text: &'static str) -> Self {
        Self::from_static(text)
    }
}

#[cfg(feature = "alloc")]
impl From<alloc::string::String> for Text {
    fn from(text: alloc::string::String) -> Self {
        Self(Kept::Owned(text.into()))
    }
}

impl fmt::Debug for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_ref().fmt(f)
    }
}
