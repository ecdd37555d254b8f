//! Recurses as deep as its input says, in frames that cannot be optimised away.
use std::hint::black_box;

fn depth(left: u64) -> u64 {
    let frame = [1; 8];
    if left == 0 { 0 } else { depth(left - 1) + black_box(&frame)[0] }
}

fn main() {
    let input = std::io::read_to_string(std::io::stdin()).unwrap();
    let levels = input.split_whitespace().nth(1).unwrap().parse().unwrap();
    assert_eq!(depth(levels), levels);
    println!("done");
}
