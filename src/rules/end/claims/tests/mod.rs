mod evidence;
mod wording;
