// Trains a 784-64-10 network to tell pictures apart. Only the forward pass is written down:
// vg::value_and_grad derives the rest.

#include "support/mnist.hpp"
#include "support/program.hpp"
#include "support/progress.hpp"

using example::Dataset;
using vg::Array, vg::slice, vg::newaxis, vg::random::Generator;

struct Settings {
    std::string data;
    int samples = 6000;
    int epochs = 5;
    int batch = 100;
    double rate = 0.1;
    double least_accuracy = 0.85;
};

constexpr int hidden = 64;

/// The weights and the biases of the first layer, and then of the second.
using Parameters = std::vector<Array>;

Array scores(const Parameters& p, const Array& images) {
    const Array features = vg::relu(vg::matmul(images / 255, p[0]) + p[1]);
    return vg::matmul(features, p[2]) + p[3];
}

Array cross_entropy(const Parameters& p, const Dataset& batch) {
    const Array is_right = batch.labels(slice(), newaxis) == vg::arange(Dataset::classes);
    return -vg::mean(vg::sum(is_right * vg::log_softmax(scores(p, batch.images), 1), 1));
}

double accuracy(const Parameters& p, const Dataset& set) {
    return vg::mean(vg::argmax(scores(p, set.images), 1) == set.labels).item<double>();
}

/// A task that needs no files: stripes in one of ten directions, shifted at random and buried in noise.
Dataset generate_stripes(int count, Generator& rng) {
    const Array labels = rng.integers(0, Dataset::classes, {count});
    const Array angle = vg::radians(labels(slice(), newaxis) * 18), pixel = vg::arange(Dataset::pixels);
    const Array across =
        vg::cos(angle) * (pixel % Dataset::side) + vg::sin(angle) * vg::floor_divide(pixel, Dataset::side);
    const Array stripes = vg::sin(0.8 * across + rng.uniform(-1.5, 1.5, {count, 1}));
    const Array images = vg::clip(40 * stripes + rng.normal(40, 60, stripes.shape()), 0, 255);
    return {images.astype(vg::uint8), labels};
}

/// What each hidden unit looks for, as 8 x 8 tiles.
Array weight_tiles(const Array& weights) {
    const Array scaled = weights / vg::max(vg::abs(weights), 0);
    const Array tiles = vg::reshape(scaled, {Dataset::side, Dataset::side, 8, 8});
    const Array framed = vg::pad(vg::transpose(tiles, {2, 0, 3, 1}), {{0, 0}, {1, 1}, {0, 0}, {1, 1}});
    return vg::reshape(framed, {8 * (Dataset::side + 2), -1});
}

void solve(example::Program& program, const Settings& settings) {
    Generator rng(42);
    const bool generated = settings.data.empty();
    const Dataset train =
        generated ? generate_stripes(settings.samples, rng) : example::load_mnist(settings.data, "train");
    const Dataset test = generated ? generate_stripes(1000, rng) : example::load_mnist(settings.data, "t10k");
    vg::eval(train.images, train.labels, test.images, test.labels);
    const int count = static_cast<int>(train.labels.size()), batches = count / settings.batch;
    if (batches == 0)
        example::refuse("a batch of {} is more than the {} training images", settings.batch, count);

    Parameters parameters{0.01 * rng.normal({Dataset::pixels, hidden}), vg::zeros({hidden}),
                          0.1 * rng.normal({hidden, Dataset::classes}), vg::zeros({Dataset::classes})};
    Parameters velocities;
    for (const Array& p : parameters) velocities.push_back(vg::zeros_like(p));
    vg::eval(parameters);

    const int steps = settings.epochs * batches;
    example::ProgressBar bar(steps);
    for (int epoch = 0; epoch < settings.epochs; ++epoch) {
        const Array order = rng.permutation(count);
        const Dataset shuffled{train.images(order), train.labels(order)};
        vg::eval(shuffled.images, shuffled.labels);
        Array total_loss = vg::zeros({});
        for (int b = 0; b < batches; ++b) {
            const auto rows = slice(b * settings.batch, (b + 1) * settings.batch);
            const Dataset batch{shuffled.images(rows), shuffled.labels(rows)};
            const auto [loss, gradients] =
                vg::value_and_grad([&](const Parameters& p) { return cross_entropy(p, batch); }, parameters);
            program.dump_glsl(gradients[0]);

            // A rate that changes on every step is an argument of the kernels, and compiles nothing new.
            const double rate = settings.rate * (steps - epoch * batches - b) / steps;
            for (std::size_t k = 0; k < parameters.size(); ++k) {
                velocities[k] = 0.9 * velocities[k] - rate * gradients[k];
                parameters[k] += velocities[k];
            }
            total_loss += loss;
            vg::eval(total_loss, parameters[0], parameters[1], parameters[2], parameters[3], velocities[0],
                     velocities[1], velocities[2], velocities[3]);
            bar.advance();
        }
        bar.erase();
        fmt::print("epoch {}: loss {:.4f}, test accuracy {:.1f}%\n", epoch + 1,
                   total_loss.item<double>() / batches, 100 * accuracy(parameters, test));
    }
    program.check_at_least("test accuracy", accuracy(parameters, test), settings.least_accuracy);
    program.save_picture(weight_tiles(parameters[0]),
                         {.colormap = vg::Colormap::coolwarm, .low = -1, .high = 1});
}

int main(int argc, char** argv) {
    Settings settings;
    example::Program program("mlp", "Trains a 784-64-10 network on MNIST's files, or on generated stripes.");
    program.option("--data", settings.data,
                   "A folder of IDX files, such as /usr/share/datasets/fashion-mnist");
    program.option("--samples", settings.samples, "Training images to generate, without --data");
    program.option("--epochs", settings.epochs, "Passes over the training images");
    program.option("--batch", settings.batch, "Images per step");
    program.option("--rate", settings.rate, "The first learning rate, which then falls to 0");
    program.option("--least-accuracy", settings.least_accuracy,
                   "The share of test images that must be right");
    return program.run(argc, argv, [&] { solve(program, settings); });
}
