//! What the model tells about size, hazards and compatibility.
