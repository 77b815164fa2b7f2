// The record of the current vertex; record.ts lays it out.
uvec4 vertex[VECTORS];
vec4 position;

void putWord(const int word, const uint value) { vertex[word >> 2][word & 3] = value; }
void putPosition(const int word, const uint value) { position[word] = uintBitsToFloat(value); }

// corners.ts supplies these: the caller's entry point, and the code that copies its outputs into the record.
void run() {}
void gather() {}
