// The 16-bit floats. As in the `half` crate, each operation is done in f32 and rounded once.

#include "language/hardware.cuh"

template <bool BRAIN> struct Half {
  u16 bits;

  INLINE f32 wide() const { return BRAIN ? bit_cast<f32>(u32(bits) << 16) : widen_f16(bits); }

  static INLINE Half round(f32 wide) {
    if (!BRAIN) return {round_to_f16(wide)};
    const u32 bits = bit_cast<u32>(wide);
    // A NaN must stay one; a number rounds to the nearest, with ties to even.
    return {u16(wide != wide ? bits >> 16 | 0x40 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16)};
  }

  INLINE Half operator+(Half b) const { return round(wide() + b.wide()); }
  INLINE Half operator-(Half b) const { return round(wide() - b.wide()); }
  INLINE Half operator*(Half b) const { return round(wide() * b.wide()); }
  INLINE Half operator/(Half b) const { return round(wide() / b.wide()); }
  INLINE bool operator==(Half b) const { return wide() == b.wide(); }
  INLINE bool operator!=(Half b) const { return wide() != b.wide(); }
  INLINE bool operator<(Half b) const { return wide() < b.wide(); }
  INLINE bool operator<=(Half b) const { return wide() <= b.wide(); }
  INLINE bool operator>(Half b) const { return wide() > b.wide(); }
  INLINE bool operator>=(Half b) const { return wide() >= b.wide(); }
};

using f16 = Half<false>;
using bf16 = Half<true>;

template <bool BRAIN> INLINE Half<BRAIN> float_remainder(Half<BRAIN> a, Half<BRAIN> b) {
  return Half<BRAIN>::round(fmodf(a.wide(), b.wide()));
}
