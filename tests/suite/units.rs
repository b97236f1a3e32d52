//! Times, sizes, shares and ramps as text.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tabletsim::scenario::{Override, Ramp};
use tabletsim::units::{Bytes, Share, Time};

fn nanos(text: &str) -> u64 {
    text.parse::<Time>().unwrap().0
}

#[test]
fn times_are_read_to_the_nanosecond() {
    assert_eq!(nanos("58.8us"), 58_800);
    assert_eq!(nanos("58.8236 µs"), 58_824);
    assert_eq!(nanos("1.5h"), 5_400_000_000_000);
    assert_eq!(nanos("5m 20s"), 320_000_000_000);
    assert_eq!(nanos("2 Days"), nanos("48h"));
    assert_eq!(nanos(".5S"), 500_000_000);
    assert_eq!(nanos("31536000.000000001s"), 31_536_000_000_000_001);
    assert_eq!(nanos("0"), 0);
}

#[test]
fn a_time_that_could_be_misread_is_refused() {
    for text in ["", "20", "20M", "-1s", "1,5s", "1 000s", "1.2.3s", "s", ".s", "1e3s", "600y", "5m20"] {
        assert!(text.parse::<Time>().is_err(), "{text}");
    }
}

#[test]
fn times_are_written_in_the_largest_unit_that_suits() {
    for (text, written) in [("120s", "2m"), ("90s", "90s"), ("1650us", "1.65ms"), ("2w", "14d"), ("0ms", "0s")] {
        assert_eq!(Time(nanos(text)).to_string(), written);
    }
}

#[test]
fn rounding_for_people_carries_into_the_next_unit() {
    let cases = [
        ("1234us", "1.23 ms"),
        ("23.33us", "23.3 µs"),
        ("999.7ms", "1 s"),
        ("59.7s", "59.7 s"),
        ("59.97s", "1m"),
        ("320s", "5m 20s"),
        ("3599.6s", "1h"),
        ("95m", "1h 35m"),
        ("50h", "2d 2h"),
    ];
    for (text, rounded) in cases {
        assert_eq!(Time(nanos(text)).rounded(), rounded);
    }
}

#[test]
fn sizes_tell_binary_units_from_decimal_ones() {
    assert_eq!("1KiB".parse(), Ok(Bytes(1024)));
    assert_eq!("1.5 kb".parse(), Ok(Bytes(1500)));
    assert_eq!(Bytes(1 << 30).to_string(), "1GiB");
    assert!("99999999 PiB".parse::<Bytes>().is_err());
}

#[test]
fn a_percentage_is_the_same_number_as_its_fraction() {
    assert_eq!("0.7%".parse(), Ok(Share(0.007)));
    assert_eq!("0.007".parse(), Ok(Share(0.007)));
    assert_eq!([0.0, 0.007, 0.5, 1.0].map(|share| Share(share).to_string()), ["0%", "0.7%", "50%", "100%"]);
    for text in ["5", "101%", "-1%", "nan", "inf%", "%"] {
        assert!(text.parse::<Share>().is_err(), "{text}");
    }
}

#[test]
fn a_ramp_counts_minutes_unless_it_names_a_unit() {
    let ramp = |seconds| Ok(Ramp { start: 500.0, percent: 50.0, every: Time::from_secs(seconds) });
    assert_eq!("500/50/5".parse(), ramp(300));
    assert_eq!("500 / 50% / 0.5".parse(), ramp(30));
    assert_eq!("500/50/45s".parse(), ramp(45));
    for text in ["500/50", "500/50/0", "0/50/5", "500/-50/5", "nan/50/5", "1/2/3/4"] {
        assert!(text.parse::<Ramp>().is_err(), "{text}");
    }
}

#[test]
fn an_overrides_value_is_toml_or_else_a_bare_string() {
    let value = |text: &str| text.parse::<Override>().unwrap().value;
    assert_eq!(value("a.b=500"), 500.into());
    assert_eq!(value("a.b = 70us"), "70us".into());
    assert_eq!(value("a.b={s}#{id}"), "{s}#{id}".into());
    assert_eq!(value("a.b=1#{id}"), "1#{id}".into());
    assert_eq!(value("a.b={ zipf = 0.5 }")["zipf"], 0.5.into());
    assert_eq!(r#"table."a.b=c".rows=1"#.parse::<Override>().unwrap().path, ["table", "a.b=c", "rows"]);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 2000, ..ProptestConfig::default() })]

    #[test]
    fn quantities_survive_being_written(digits: u64, shift in 0..64u32, zeros in 0..12u32, share in 0.0..=1.0f64) {
        let count = (digits >> shift).saturating_mul(10u64.pow(zeros)).min(u64::MAX - 1);
        prop_assert_eq!(Time(count).to_string().parse(), Ok(Time(count)));
        prop_assert_eq!(Bytes(count).to_string().parse(), Ok(Bytes(count)));
        let share = Share(share / 10f64.powi(zeros as i32));
        prop_assert_eq!(share.to_string().parse(), Ok(share));
        let ramp = Ramp { start: 1.0 + share.0, percent: share.0, every: Time(count.max(1)) };
        prop_assert_eq!(ramp.to_string().parse(), Ok(ramp));
    }

    #[test]
    fn whatever_text_is_accepted_means_the_same_when_written_again(text in "[0-9]{0,25}[0-9. /%=µ'\"a-z{}-]{0,12}") {
        macro_rules! check {
            ($($quantity:ty),*) => {$(
                if let Ok(value) = text.parse::<$quantity>() {
                    prop_assert_eq!(value.to_string().parse(), Ok(value));
                }
            )*};
        }
        check!(Time, Bytes, Share, Ramp, Override);
    }
}
