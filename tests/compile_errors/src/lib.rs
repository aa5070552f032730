//! This is a package of its own because trybuild builds all of its package's dependencies again.
