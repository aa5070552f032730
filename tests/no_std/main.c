#include <stdint.h>
#include <stdio.h>

struct press { uint8_t button; uint32_t at; };

int64_t double_click_pauses(const struct press presses[6]);

int main(void) {
    /* Button 1 clicks twice in 120 ms and then once more. Button 2 is too slow, then takes 7 ms. */
    const struct press presses[6] = {{1, 0}, {2, 50}, {1, 120}, {1, 200}, {2, 507}, {2, 500}};
    long long pauses = double_click_pauses(presses);
    printf("Without an allocator, the pauses come to %lld ms, and should to 127.\n", pauses);
    return pauses != 127;
}
