//! Linking fails if anything here needs an allocator. `main.c` calls it.

#![no_std]

use cep_runtime::{Fixed, Matcher, Output, cep};

cep! {
    #[repr(C)]
    #[derive(Copy)]
    event Press { button: u8, at: u32 }

    pattern DoubleClick on Press {
        key button;
        time at;
        out_of_order 10ms;
        within 300ms;
        skip past_last;
        window recent 1s;
        mute 1ms;
        begin presses{2};
        having distinct(recent.at) > 1 && sqrt(sum(recent.at) as f64) > 0;
        emit { button, pause: last(presses.at) - first(presses.at) };
    }
}

#[cfg(feature = "refused")]
cep! {
    table blocked: set<str>;
    event Line { text: str, at: u32 }
    pattern Found on Line { time at; begin line where text like "a*" || text in blocked; }
}

/// The sum of the pauses inside double clicks.
#[unsafe(no_mangle)]
extern "C" fn double_click_pauses(presses: &[Press; 6]) -> i64 {
    let mut matcher = const { Matcher::<DoubleClick, Fixed<8, 16>>::with_seed(0x5EED) };
    let mut pauses = 0;
    let mut sink = |output: Output<'_, DoubleClick>| {
        if let Output::Match(click) = output {
            pauses += click.emit().pause;
        }
    };
    presses.iter().for_each(|&press| matcher.push(press, &mut sink));
    matcher.finish(&mut sink);
    pauses
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    unsafe extern "C" {
        safe fn abort() -> !;
    }
    abort()
}
