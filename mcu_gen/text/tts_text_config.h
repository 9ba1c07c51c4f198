/* The host's reader has every part. A build gets a file of this name with only those it needs. */
#define TTS_HAS_LINES 1
#define TTS_HAS_PRONUNCIATIONS 1
#define TTS_HAS_LEXICON_TABLES 1
#define TTS_HAS_ESPEAK_SOUNDS 1
