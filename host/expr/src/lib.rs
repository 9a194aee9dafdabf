//! Values, their types and the expression language.
