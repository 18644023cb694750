//! Types of the C and C++ standard libraries.
