mod kit;

fn main() {
    kit::validate(|input, args| {
        let max_piles = args.option("--max-n")?.unwrap_or(1000);
        let max_size = args.option("--max-size")?.unwrap_or(1000);
        let piles = input.int("the number of piles", 1..=max_piles)?;
        input.newline()?;
        input.ints("a pile's size", piles, 1..=max_size)?;
        input.newline()
    })
}
