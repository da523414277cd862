/* Counting and swapping bits, without a branch on which a symbolic value would fork. */

static int ones(unsigned long bits) {
    bits -= bits >> 1 & 0x5555555555555555;
    bits = (bits & 0x3333333333333333) + (bits >> 2 & 0x3333333333333333);
    bits = (bits + (bits >> 4)) & 0x0f0f0f0f0f0f0f0f;
    bits += bits >> 8;
    bits += bits >> 16;
    return (bits + (bits >> 32)) & 0x7f;
}

/* The number of bits up to the highest that is set. */
static int width(unsigned long bits) {
    for (int step = 1; step < 64; step *= 2)
        bits |= bits >> step;
    return ones(bits);
}

int __builtin_popcount(unsigned bits) { return ones(bits); }
int __builtin_popcountl(unsigned long bits) { return ones(bits); }
int __builtin_popcountll(unsigned long long bits) { return ones(bits); }

int __builtin_parity(unsigned bits) { return ones(bits) & 1; }
int __builtin_parityl(unsigned long bits) { return ones(bits) & 1; }
int __builtin_parityll(unsigned long long bits) { return ones(bits) & 1; }

int __builtin_clz(unsigned bits) { return 32 - width(bits); }
int __builtin_clzl(unsigned long bits) { return 64 - width(bits); }
int __builtin_clzll(unsigned long long bits) { return 64 - width(bits); }

int __builtin_ctz(unsigned bits) { return ones(~bits & (bits - 1)); }
int __builtin_ctzl(unsigned long bits) { return ones(~bits & (bits - 1)); }
int __builtin_ctzll(unsigned long long bits) { return ones(~bits & (bits - 1)); }

int ffs(int bits) { return width(bits & -(unsigned int)bits); }
int ffsl(long bits) { return width(bits & -(unsigned long)bits); }
int ffsll(long long bits) { return width(bits & -(unsigned long long)bits); }

unsigned short __builtin_bswap16(unsigned short bits) { return bits << 8 | bits >> 8; }

unsigned __builtin_bswap32(unsigned bits) {
    return bits << 24 | (bits & 0xff00) << 8 | (bits >> 8 & 0xff00) | bits >> 24;
}

unsigned long __builtin_bswap64(unsigned long bits) {
    return (unsigned long)__builtin_bswap32(bits) << 32 | __builtin_bswap32(bits >> 32);
}
