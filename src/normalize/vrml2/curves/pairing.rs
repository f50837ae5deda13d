//! Deals an interpolator's values to its keys, even if they differ in number.

use super::ValueType;

/// How the numbers of an interpolator's values are dealt to its keys.
pub(crate) struct Pairing {
    /// How many numbers each key gets.
    pub width: usize,
    /// Whether there is just one value for each key.
    pub is_exact: bool,
}

impl Pairing {
    /// Lists of vectors go to a field that holds `rest_length` of them at rest.
    pub(in crate::normalize::vrml2) fn of(
        value_type: ValueType,
        key_count: usize,
        number_count: usize,
        rest_length: usize,
    ) -> Self {
        if value_type == ValueType::Vectors {
            let lists = Self::of_lists(key_count, number_count / 3, rest_length);
            return Self { is_exact: lists.is_exact && number_count.is_multiple_of(3), ..lists };
        }
        let width = value_type.group_width();
        Self { width, is_exact: key_count.checked_mul(width) == Some(number_count) }
    }

    /// The standard gives each key an equal share. But if lists are missing or left over, only the list at rest tells
    /// where one ends, unless it is a mere placeholder.
    fn of_lists(key_count: usize, vector_count: usize, rest_length: usize) -> Self {
        let share = vector_count.checked_div(key_count).unwrap_or(0);
        let divides = share * key_count == vector_count;
        if rest_length < 2 || rest_length > vector_count || divides && share == rest_length {
            return Self { width: 3 * share, is_exact: divides && share >= rest_length };
        }
        let are_whole_lists = vector_count.is_multiple_of(rest_length);
        if !divides || share < rest_length && are_whole_lists {
            return Self { width: 3 * rest_length, is_exact: false };
        }
        Self { width: 3 * share, is_exact: share > rest_length && !are_whole_lists }
    }
}
