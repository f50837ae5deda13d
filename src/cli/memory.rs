//! The system's allocator, with huge pages for large inputs.
//!
//! Linux hands out fresh memory in pages of 4 kB, and that takes a quarter of the time of a conversion. Most systems use
//! pages of 2 MB only where a program asks for them. A small input never does, since clearing one takes a while too.

#![expect(unsafe_code, reason = "the standard library has no way to ask for huge pages")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::Once;

/// A block of this size shows that the input is large.
const LARGE_BYTES: usize = 1 << 20;

/// A smaller block would waste too much of its last huge page.
const HUGE_BYTES: usize = 8 << 20;

/// How much of the heap gets huge pages. More gains nothing on real files, and raises the peak.
const HEAP_BYTES: usize = 12 << 20;

const PAGE_BYTES: usize = 4 << 10;

#[global_allocator]
static ALLOCATOR: HugePages = HugePages;

struct HugePages;

// SAFETY: Every block comes from `System` and goes back to it, and advice changes no content.
unsafe impl GlobalAlloc for HugePages {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: The caller's promises are those that `System` needs.
        with_huge_pages(layout.size(), || unsafe { System.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: As above.
        with_huge_pages(layout.size(), || unsafe { System.alloc_zeroed(layout) })
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: As above.
        with_huge_pages(size, || unsafe { System.realloc(block, layout, size) })
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: As above.
        unsafe { System.dealloc(block, layout) }
    }
}

#[inline]
fn with_huge_pages(size: usize, allocate: impl FnOnce() -> *mut u8) -> *mut u8 {
    static HEAP: Once = Once::new();
    if size < LARGE_BYTES {
        return allocate();
    }
    HEAP.call_once(prepare_heap);
    let block = allocate();
    if size >= HUGE_BYTES {
        ask_for_huge_pages(block, size);
    }
    block
}

/// Most blocks are too small for a huge page of their own. So the heap, which they share, is grown ahead of them.
fn prepare_heap() {
    // SAFETY: These calls only set when glibc maps memory and gives it back, and the block is freed once.
    unsafe {
        libc::mallopt(libc::M_TRIM_THRESHOLD, (HEAP_BYTES + LARGE_BYTES) as i32);
        libc::mallopt(libc::M_MMAP_THRESHOLD, (HEAP_BYTES + LARGE_BYTES) as i32);
        let room = libc::malloc(HEAP_BYTES);
        ask_for_huge_pages(room.cast(), HEAP_BYTES);
        libc::free(room);
        // A large block that does not fit there is mapped, so that it can grow without a copy.
        libc::mallopt(libc::M_MMAP_THRESHOLD, 2 * LARGE_BYTES as i32);
    }
}

/// A system that has no huge pages refuses this, and nothing changes.
fn ask_for_huge_pages(block: *mut u8, size: usize) {
    if block.is_null() {
        return;
    }
    let into_page = block.addr() % PAGE_BYTES;
    // SAFETY: This advice neither reads nor changes memory.
    unsafe { libc::madvise(block.wrapping_sub(into_page).cast(), into_page + size, libc::MADV_HUGEPAGE) };
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::HUGE_BYTES;

    proptest! {
        #![proptest_config(Config { cases: 32, rng_seed: RngSeed::Fixed(1997), failure_persistence: None, ..Config::default() })]

        #[test]
        fn a_block_starts_as_zeros_and_keeps_its_bytes_at_any_size(sizes in vec(1..2 * HUGE_BYTES, 2..5)) {
            let mut block = vec![0_u8; sizes[0]];
            prop_assert!(block.iter().step_by(1000).all(|&byte| byte == 0));
            block.fill(7);
            for size in sizes {
                block.resize(size, 7);
                block.shrink_to_fit();
                prop_assert!(block.iter().step_by(1000).all(|&byte| byte == 7));
            }
        }
    }
}
