// The static libraries of later Debians call five symbols that Debian 12's runtimes lack. No header is included, since
// a newer glibc's would turn each strtol below into a call to itself.
extern "C" {

long strtol(const char*, char**, int);
long long strtoll(const char*, char**, int);
unsigned long strtoul(const char*, char**, int);
unsigned long long strtoull(const char*, char**, int);

// C23's versions differ only in reading a "0b" prefix.
long __isoc23_strtol(const char* text, char** end, int base) { return strtol(text, end, base); }
long long __isoc23_strtoll(const char* text, char** end, int base) { return strtoll(text, end, base); }
unsigned long __isoc23_strtoul(const char* text, char** end, int base) { return strtoul(text, end, base); }
unsigned long long __isoc23_strtoull(const char* text, char** end, int base) { return strtoull(text, end, base); }

// std::ios_base_library_init(), a marker that is never called.
__attribute__((weak)) void _ZSt21ios_base_library_initv() {}
}
