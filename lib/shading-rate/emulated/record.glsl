// The record of the vertex in hand; record.ts lays it out.
uvec4 vertex[VECTORS];

void putWord(const int word, const uint value) { vertex[word >> 2][word & 3] = value; }

// Written for each shader.
void run() {}
void gather() {}
