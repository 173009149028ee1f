//! Packs, fair shares and forgetting.
