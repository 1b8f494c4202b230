//! A generator on a switch of its own, for x86-64 Linux.
use std::arch::global_asm;

global_asm!(
    ".globl my_jump",
    ".type my_jump, @function",
    "my_jump:",
    "push rbp; push rbx; push r12; push r13; push r14; push r15",
    "push rax; stmxcsr [rsp]; fnstcw [rsp + 4]",
    "xchg rsp, [rdi]",
    "ldmxcsr [rsp]; fldcw [rsp + 4]; pop rax",
    "pop r15; pop r14; pop r13; pop r12; pop rbx; pop rbp",
    "ret",
);

#[repr(C)]
struct Link {
    other_sp: *mut u64,
    value: u64,
}

extern "C" {
    /// Trades stacks with the other side. A new context gets `link` as its argument.
    fn my_jump(link: *mut Link);
}

unsafe extern "C" fn squares(link: *mut Link) -> ! {
    let mut n = 0;
    loop {
        n += 1;
        (*link).value = n * n;
        my_jump(link);
    }
}

pub fn sum_of_squares(count: usize) -> u64 {
    const DEFAULT_FP_CONTROL: u64 = 0x037f_0000_1f80;
    let mut stack = vec![0u64; 8192];
    let top = stack.len() - stack.as_ptr_range().end as usize % 16 / 8;
    let first_frame = &mut stack[top - 9..top];
    first_frame[0] = DEFAULT_FP_CONTROL;
    first_frame[7] = squares as *const () as u64;
    let mut link = Link { other_sp: first_frame.as_mut_ptr(), value: 0 };
    let link: *mut Link = &mut link;
    (0..count)
        .map(|_| unsafe {
            my_jump(link);
            (*link).value
        })
        .sum()
}

#[test]
fn sums() {
    assert_eq!(sum_of_squares(10), 385);
}
