//! Any bytes as a model file, as far as its paths.
#![no_main]

use pathproof::system::{Context, Glossary, Unguarded, lower};
use pathproof::paths::Paths;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(model) = pathproof::import::read_model("model", bytes) else { return };
    let glossary = Glossary::default();
    for activity in &model.activities {
        let net = lower(Context::new(&model, &glossary, None, Unguarded::Open), activity, None);
        Paths::new(activity, &net.skeleton).all().take(3).count();
    }
});
