// The matrices of one product, on the host, and the check of a result against the CPU.
//
// Every input is a small whole number, so a right result is exact in any order of summation. The check compares a
// weighted sum of the whole result, modulo 2^64, with the same sum worked out from the inputs. That looks at every
// value, and costs far less than the product. The weights are odd, so a single wrong value can never pass.
#include <cmath>
#include <cstdint>
#include <cstring>
#include <numeric>
#include <random>
#include <vector>

enum class Type { f16, bf16, f32, f64 };

struct Shape {
    Type input, output, compute;
    bool transpose_a, transpose_b;
    int64_t m, n, k, lda, ldb, ldc, stride_a, stride_b, stride_c, batch, alpha, beta;
};

// Numbers of any type, as the bytes that the card gets.
class Numbers {
  public:
    Numbers(Type type, size_t count) : type(type), width(type == Type::f64 ? 8 : type == Type::f32 ? 4 : 2) {
        bytes.resize(count * width);
    }

    size_t count() const { return bytes.size() / width; }

    // Only for NaN and for whole numbers that the type holds exactly.
    void set(size_t index, float value) {
        double wide = value;
        uint32_t bits;
        std::memcpy(&bits, &value, 4);
        if (type == Type::bf16) bits >>= 16;
        if (type == Type::f16 && std::isnan(value)) bits = 0x7e00;
        else if (type == Type::f16 && value) bits = (bits >> 16 & 0x8000) | ((bits & 0x7fffffff) - 0x38000000) >> 13;
        std::memcpy(&bytes[index * width], type == Type::f64 ? (void *)&wide : (void *)&bits, width);
    }

    double at(size_t index) const {
        if (type == Type::f64) return read<double>(index);
        if (type == Type::f32) return read<float>(index);
        uint32_t half = read<uint16_t>(index), bits = half << 16;
        if (type == Type::f16 && (half & 0x7c00) == 0x7c00) return NAN;
        // A subnormal comes out too large, but is still no whole number.
        if (type == Type::f16 && (half & 0x7fff)) bits = (bits & 0x80000000) | (((half & 0x7fff) << 13) + 0x38000000);
        float value;
        std::memcpy(&value, &bits, 4);
        return value;
    }

    Type type;
    size_t width;
    std::vector<char> bytes;

  private:
    template <typename T> T read(size_t index) const {
        T value;
        std::memcpy(&value, &bytes[index * sizeof value], sizeof value);
        return value;
    }
};

class Matrices {
  public:
    explicit Matrices(const Shape &shape)
        : a(shape.input, extent(shape.lda, shape.transpose_a ? shape.m : shape.k, shape.stride_a, shape.batch)),
          b(shape.input, extent(shape.ldb, shape.transpose_b ? shape.k : shape.n, shape.stride_b, shape.batch)),
          c(shape.output, extent(shape.ldc, shape.n, shape.stride_c, shape.batch)), s(shape) {
        // In 16 bits, A is thinned until the largest exact whole number lies 16 standard deviations of a sum away.
        bool narrow = a.width == 2;
        double deviation = (s.input == Type::bf16 ? 256 : 2048) / 16.0;
        fill(a, narrow ? 1 : 4, narrow ? deviation * deviation / s.k : 1);
        fill(b, narrow ? 1 : 4, 1);
        fill(c, 4, 1);
        for (int64_t index = 0; index < s.m; index++) row_weights.push_back(random() | 1);
        for (int64_t index = 0; index < s.n * s.batch; index++) column_weights.push_back(random() | 1);
        for (int64_t matrix = 0; matrix < s.batch; matrix++) expected += s.alpha * sum_of_product(matrix);
        each_result([&](size_t index, uint64_t weight) {
            expected += weight * s.beta * int64_t(c.at(index));
            // With a beta of 0, programs hand over memory that holds anything.
            if (!s.beta) c.set(index, NAN);
        });
    }

    // Whether `result` is the product, with all that lies between and after its columns untouched. It spoils `result`.
    bool is_right(Numbers &result) const {
        uint64_t sum = 0;
        bool whole = true;
        each_result([&](size_t index, uint64_t weight) {
            double value = result.at(index);
            if (std::fabs(value) < 1e15 && value == int64_t(value)) sum += weight * int64_t(value);
            else whole = false;
        });
        for (int64_t matrix = 0; matrix < s.batch; matrix++)
            for (int64_t column = 0; column < s.n; column++) {
                size_t start = (matrix * s.stride_c + column * s.ldc) * c.width;
                std::memcpy(&result.bytes[start], &c.bytes[start], s.m * c.width);
            }
        return whole && sum == expected && result.bytes == c.bytes;
    }

    Numbers a, b, c;

  private:
    static constexpr size_t MARGIN = 1024;

    static size_t extent(int64_t leading, int64_t columns, int64_t stride, int64_t batch) {
        return leading * columns + stride * (batch - 1) + MARGIN;
    }

    // From -largest to largest, and 0 only in the share that `density` leaves.
    void fill(Numbers &numbers, int largest, double density) {
        for (size_t index = 0, count = numbers.count(); index < count; index++) {
            uint64_t bits = random();
            int value = (bits >> 32) < density * 4294967296.0 ? 1 + (bits >> 1 & 0xffff) % largest : 0;
            numbers.set(index, bits & 1 ? value : -value);
        }
    }

    template <typename Visit> void each_result(Visit visit) const {
        for (int64_t matrix = 0; matrix < s.batch; matrix++)
            for (int64_t column = 0; column < s.n; column++) {
                uint64_t weight = column_weights[matrix * s.n + column];
                for (int64_t row = 0; row < s.m; row++)
                    visit(matrix * s.stride_c + column * s.ldc + row, weight * row_weights[row]);
            }
    }

    // u A B v, as (u A)(B v), where u and v are the weights of the rows and of the columns.
    uint64_t sum_of_product(int64_t matrix) const {
        auto left = folded(a, matrix * s.stride_a, s.lda, s.transpose_a, row_weights.data(), s.m);
        auto right = folded(b, matrix * s.stride_b, s.ldb, !s.transpose_b, &column_weights[matrix * s.n], s.n);
        return std::inner_product(left.begin(), left.end(), right.begin(), uint64_t(0));
    }

    // For each step of the inner dimension, the weighted sum along the outer one. It reads in the order of memory.
    std::vector<uint64_t> folded(const Numbers &numbers, int64_t start, int64_t leading, bool inner_is_contiguous,
                                 const uint64_t *weights, int64_t outer) const {
        std::vector<uint64_t> sums(s.k);
        int64_t rows = inner_is_contiguous ? s.k : outer, columns = inner_is_contiguous ? outer : s.k;
        for (int64_t column = 0; column < columns; column++)
            for (int64_t row = 0; row < rows; row++) {
                int64_t value = numbers.at(start + column * leading + row);
                sums[inner_is_contiguous ? row : column] += weights[inner_is_contiguous ? column : row] * value;
            }
        return sums;
    }

    Shape s;
    std::mt19937_64 random;
    std::vector<uint64_t> row_weights, column_weights;
    uint64_t expected = 0;
};
