//! Picks a language model's next token for each row of a batch of logits: softmax, top-k and top-p.
//!
//! A row's bits do not depend on the batch that it is in, so a request gets the same reply on a busy
//! server as on an idle one.

use impel::prelude::*;
use impel::random::Philox;
use impel::{Result, math};

const VOCABULARY: usize = 50_257;
const TEMPERATURE: f32 = 0.8;
const TOP_K: usize = 50;
const TOP_P: f32 = 0.9;

/// A token and its probability.
type Pick = (u32, f32);

#[device]
fn weight(logit: f32, greatest: f32) -> f32 {
    math::exp((logit - greatest) / TEMPERATURE)
}

/// Each request has a row of logits, and draws from a random stream of its own.
fn next_tokens<P: ExecutionPolicy>(
    exec: &P,
    logits: &Vector<f32, P::System>,
    requests: &Vector<u64, P::System>,
) -> Result<Vec<Pick>> {
    let batch = requests.len();
    let (rows, shortlists) = (Axis::new(&[batch, VOCABULARY], 1), Axis::new(&[batch, TOP_K], 1));
    let (mut best, mut tokens) = (exec.vector(batch * TOP_K)?, exec.vector::<u32>(batch * TOP_K)?);
    exec.top_k_along(logits, rows, TOP_K, &mut best, &mut tokens)?;

    // The softmax is over the whole row, but only the shortlist's probabilities are stored.
    let (greatest, mut totals) = (best.step_by(TOP_K), exec.vector(batch)?);
    let weights = zip((logits, rows.broadcast(greatest))).map(op!(|(x, top)| weight(x, top)));
    exec.reduce_along(weights, rows, &mut totals, 0.0, Plus)?;
    let scaled = zip((&best, shortlists.broadcast(zip((greatest, &totals)))));
    let chances = exec.collect(scaled.map(op!(|(x, (top, total))| weight(x, top) / total)))?;

    // A token stays if those ahead of it have less than `TOP_P` together.
    let (mut ahead, mut masses) = (exec.vector(chances.len())?, exec.vector(batch)?);
    exec.exclusive_scan_along(&chances, shortlists, &mut ahead, 0.0, Plus)?;
    let staying =
        zip((&chances, &ahead)).map(op!(|(own, ahead)| if ahead < TOP_P { own } else { 0.0 }));
    exec.reduce_along(staying, shortlists, &mut masses, 0.0, Plus)?;

    let draw = op!(|(request, mass): (u64, f32)| Philox::new(1, request).uniform_f32() * mass);
    let (draws, mut picks) =
        (exec.collect(zip((requests, &masses)).map(draw))?, exec.vector(batch)?);
    let reached = zip((&ahead, shortlists.broadcast(&draws))).enumerate();
    let reached =
        reached.map(op!(|(at, (ahead, draw))| if ahead <= draw && ahead < TOP_P { at } else { 0 }));
    exec.reduce_along(reached, shortlists, &mut picks, 0, Max)?;
    exec.collect(gather(zip((&tokens, &chances)), &picks))?.into_vec()
}

/// Stands in for a model.
fn logits_for<P: ExecutionPolicy>(
    exec: &P,
    requests: &Vector<u64, P::System>,
) -> Result<Vector<f32, P::System>> {
    let rows = Axis::new(&[requests.len(), VOCABULARY], 1);
    exec.collect(rows.broadcast(requests).enumerate().map(op!(|(at, request)| {
        4.0 * Philox::new(request, (at % VOCABULARY) as u64).normal_f32()
    })))
}

fn serve<P: ExecutionPolicy>(exec: &P, requests: &[u64]) -> Result<Vec<Pick>> {
    let requests = exec.upload(requests)?;
    next_tokens(exec, &logits_for(exec, &requests)?, &requests)
}

fn main() -> Result<()> {
    let (exec, requests) = (Auto::new()?, Vec::from_iter(100..116));
    let together = serve(&exec, &requests)?;
    for (&request, &(token, chance)) in requests.iter().zip(&together).step_by(5) {
        assert_eq!(serve(&exec, &[request])?, [(token, chance)]);
        println!(
            "request {request}: token {token}, of probability {chance}, both alone and in a batch"
        );
    }
    Ok(())
}

#[test]
fn agrees_with_a_loop() -> Result<()> {
    let (exec, requests) = (Auto::new()?, [1, 2, 3, 4, 5]);
    let logits = logits_for(&exec, &exec.upload(&requests)?)?.into_vec()?;
    let rows = logits.chunks(VOCABULARY).zip(requests);
    for ((row, request), (token, chance)) in rows.zip(serve(&exec, &requests)?) {
        let weights = row.iter().map(|&logit| f64::from(logit / TEMPERATURE).exp());
        let total: f64 = weights.clone().sum();
        let mut ranked = Vec::from_iter((0..).zip(weights.map(|weight| weight / total)));
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
        let mass_of = |count: usize| ranked[..count].iter().map(|it| it.1).sum::<f64>();
        let staying = (1..TOP_K).find(|&count| mass_of(count) >= TOP_P.into()).unwrap_or(TOP_K);
        let draw = f64::from(Philox::new(1, request).uniform_f32()) * mass_of(staying);
        let expected = ranked[(0..staying).rfind(|&count| mass_of(count) <= draw).unwrap()];
        assert!(token == expected.0 && (f64::from(chance) / expected.1 - 1.0).abs() < 1e-4);
    }
    main()
}
