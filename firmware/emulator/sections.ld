/* Follows a MEMORY command with the machine's three regions. QEMU loads .data and clears .bss.
 * Variables stay away from code, because a store to a page that holds code makes QEMU crawl. */
ENTRY(machine_start)
SECTIONS {
    .vectors : { KEEP(*(.vectors)) } > CODE
    /* Xtensa's l32r reaches only backwards, and llvm-mc leaves its literals unaligned. */
    .literal : SUBALIGN(4) { *(*.literal .literal.*) } > CODE
    .text : { *(.text .text.*) } > CODE
    .rodata : { *(.rodata .rodata.* .srodata .srodata.*) } > CONSTANTS
    .data : { *(.data .data.* .sdata .sdata.*) } > RAM
    .got : { machine_offset_table = .; *(.got.plt) *(.got) } > RAM
    .bss : { *(.sbss .sbss.* .bss .bss.* COMMON) } > RAM
    machine_stack_top = ORIGIN(RAM) + LENGTH(RAM);
    ASSERT(ADDR(.bss) + SIZEOF(.bss) + 64K <= machine_stack_top, "error: no room for the stack")
    /DISCARD/ : { *(.eh_frame .eh_frame_hdr .ARM.exidx* .ARM.extab* .note.*) }
}
