//! Values that a guess could get wrong: brackets in strings, long lists, decimal commas, and NULL.
