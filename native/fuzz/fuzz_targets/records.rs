//! Any bytes as JSON Lines: what is read is written back unchanged.
#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    nemo_sklearn_core::records::check_round_trip(data, b"text");
    nemo_sklearn_core::records::check_round_trip(data, b"a.b");
});
