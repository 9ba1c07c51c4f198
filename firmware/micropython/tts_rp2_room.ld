/* Up to v1.28, MicroPython links firmware that overlaps the file system, and so destroys it. */
ASSERT(__flash_binary_end <= tts_file_system_start,
       "The voice does not fit before the file system. Build it with a smaller --text or --flash, or lower MICROPY_HW_FLASH_STORAGE_BYTES.");
