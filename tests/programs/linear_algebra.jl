# Checks Julia's linear algebra with products that call no BLAS. After each operation it prints its
# name, how many lines the trace has, and a hash of the result's bits.
using LinearAlgebra
using Random

function times(x, y)
    product = zeros(promote_type(eltype(x), eltype(y)), size(x, 1), size(y, 2))
    for j in axes(y, 2), k in axes(x, 2), i in axes(x, 1)
        product[i, j] += x[i, k] * y[k, j]
    end
    return product
end

function check(name, found, right)
    @assert maximum(abs, found - right) < 1e-9 "$name is wrong"
    println(name, ": ", countlines(ENV["BREAKEVEN_TRACE"]), " ", foldr(hash, found; init=UInt(0)))
end

Random.seed!(1)
n = 70
a, b, tall = randn(n, n), randn(n, 9), randn(4n, 30)
symmetric = a + permutedims(a)
definite = symmetric + n * I

check("*", a * b, times(a, b))
z = complex.(a, symmetric)
check("complex *", z * z, times(z, z))
check("\\", times(a, a \ b), b)
check("bunchkaufman \\", times(symmetric, bunchkaufman(Symmetric(symmetric)) \ b), b)
check("tall \\", tall \ times(tall, b[1:30, :]), b[1:30, :])
upper = Matrix(cholesky(definite).U)
check("cholesky", times(permutedims(upper), upper), definite)
factors = qr(a)
check("qr", times(Matrix(factors.Q), factors.R), a)
values, vectors = eigen(symmetric)
check("symmetric eigen", times(symmetric, vectors), times(vectors, diagm(values)))
values, vectors = eigen(a)
check("eigen", times(a, vectors), times(vectors, diagm(values)))
u, values, v = svd(a)
check("svd", times(a, Matrix(v)), times(u, diagm(values)))

# Julia may be given another BLAS at any time. Here it is the same one again.
library = only(BLAS.get_config().loaded_libs)
BLAS.lbt_forward(library.libname; clear=true)
BLAS.set_num_threads(2)
@assert BLAS.get_num_threads() == 2
check("* after lbt_forward", a * b, times(a, b))
@assert issuccess(lu(zeros(n, n); check=false)) == false
println(stderr, library.libname, " ", library.interface)

# A library that is itself linked to the trampoline, as LAPACK_jll is, leads back to that.
linked = joinpath(mktempdir(), "liblinked.so")
trampoline = Base.Libc.Libdl.dlpath(BLAS.libblastrampoline)
run(`cc -shared -xc /dev/null -xnone -Wl,--no-as-needed $trampoline -o $linked`)
BLAS.lbt_forward(linked; suffix_hint=library.suffix)
check("* after a linked library", a * b, times(a, b))
