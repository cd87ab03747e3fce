//! Any bytes as a model file or a use case, as far as its paths and its systems of machines.
#![no_main]

use pathproof::paths::Paths;
use pathproof::program::{Context, Glossary, Unguarded, understand};
use pathproof::system::Net;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(model) = pathproof::import::read_model("model", bytes) else { return };
    let glossary = Glossary::default();
    let context = Context::new(&model, &glossary, None, Unguarded::Open);
    pathproof::program::machines::systems(context, &[], None).ok();
    for activity in &model.activities {
        let skeleton = match understand(context, activity, None) {
            Ok(program) => Net::of(&program).skeleton,
            Err(refusals) => refusals.skeleton().clone(),
        };
        Paths::new(activity, &skeleton).all().take(3).count();
    }
});
