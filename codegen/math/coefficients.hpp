// Written by scripts/derive_coefficients.py.
#pragma once

#include <array>
#include <cstdint>

#include "codegen/math/floats.hpp"

// NOLINTBEGIN(modernize-use-std-numbers)
namespace vgpu::codegen::math {

/// e^x = 1 + x + x^2 P(x), for |x| <= ln 2 / 2.
inline constexpr std::array exp_series32{0.4999999701976776, 0.16666541993618011, 0.041667528450489044,
                                         0.008366696536540985, 0.0013862170744687319};
inline constexpr std::array exp_series64{0.5,
                                         0.16666666666666677,
                                         0.0416666666666666,
                                         0.008333333333321438,
                                         0.0013888888888928348,
                                         0.00019841269886594417,
                                         2.480158722760284e-05,
                                         2.7557243742883036e-06,
                                         2.755736177676457e-07,
                                         2.5109200491363274e-08,
                                         2.0886695026039867e-09};
inline constexpr Table exp_series{exp_series32, exp_series64};

/// ln(1 + x) = x + x^2 P(x), for 1 + x between sqrt(1/2) and sqrt(2).
inline constexpr std::array log_series32{-0.5,
                                         0.33333975076675415,
                                         -0.2500097453594208,
                                         0.1996050477027893,
                                         -0.16587719321250916,
                                         0.14951679110527039,
                                         -0.14199711382389069,
                                         0.08508048951625824};
inline constexpr std::array log_series64{
    -0.5000000000000004,  0.3333333333333295,  -0.24999999999973335,  0.20000000000112697,
    -0.1666666667149996,  0.14285714276397057, -0.12499999596348434,  0.11111111281630241,
    -0.10000018301957966, 0.09090921723468642, -0.08332852135818371,  0.07691536367474557,
    -0.07150190775197626, 0.06684897071598239, -0.061911971000491096, 0.05663789626055864,
    -0.05699267733361523, 0.06528752331690009, -0.059480415305913005, 0.025672384127931203};
inline constexpr Table log_series{log_series32, log_series64};

/// 2 atanh x = 2 x + 2/3 x^3 + x^5 P(x^2), for |x| <= 3 - 2 sqrt(2).
inline constexpr std::array atanh_series32{0.400001585483551, 0.28546565771102905, 0.2343081384897232};
inline constexpr std::array atanh_series64{0.39999999999999974, 0.28571428571446716, 0.22222222217201912,
                                           0.1818181890648195,  0.15384554653292887, 0.13336395276110083,
                                           0.11673359081668876, 0.12000344490844116};
inline constexpr Table atanh_series{atanh_series32, atanh_series64};

/// sin x = x P(x^2), for |x| <= 0.787.
inline constexpr std::array sin_series32{1.0, -0.166666641831398, 0.008332714438438416,
                                         -0.0001958312641363591};
inline constexpr std::array sin_series64{1.0,
                                         -0.16666666666666666,
                                         0.008333333333331278,
                                         -0.00019841269837026887,
                                         2.755731619069204e-06,
                                         -2.5051144307438318e-08,
                                         1.59187565635338e-10};
inline constexpr Table sin_series{sin_series32, sin_series64};

/// cos x = P(x^2), for |x| <= 0.787.
inline constexpr std::array cos_series32{1.0, -0.5, 0.041666653007268906, -0.0013887640088796616,
                                         2.446699727443047e-05};
inline constexpr std::array cos_series64{1.0,
                                         -0.5,
                                         0.041666666666666644,
                                         -0.0013888888888881749,
                                         2.480158729419199e-05,
                                         -2.755731568991066e-07,
                                         2.087590135058209e-09,
                                         -1.136865802912661e-11};
inline constexpr Table cos_series{cos_series32, cos_series64};

/// tan x = x + x^3 P(x^2), for |x| <= 0.787.
inline constexpr std::array tan_series32{0.33333349227905273, 0.13332676887512207,  0.05405876040458679,
                                         0.02128656767308712, 0.010827976278960705, 9.555181168252602e-05,
                                         0.004375038668513298};
inline constexpr std::array tan_series64{
    0.3333333333333276,     0.13333333333416603,    0.053968253925806085,    0.021869489629190005,
    0.008863218876165629,   0.0035922917582113132,  0.0014547410535204427,   0.0005951388953591681,
    0.00022215195715223306, 0.00013701407250973135, -2.7101539861528223e-05, 9.013388664700718e-05,
    -4.525711920314292e-05, 2.0957720510010476e-05};
inline constexpr Table tan_series{tan_series32, tan_series64};

/// asin x = x + x^3 P(x^2), for |x| <= 0.5.
inline constexpr std::array asin_series32{0.16666752099990845, 0.0749533399939537, 0.04546454921364784,
                                          0.024211598560214043, 0.04210871458053589};
inline constexpr std::array asin_series64{0.16666666666665433,  0.0750000000032883,   0.044642856836047275,
                                          0.030381958797878136, 0.022371766438304318, 0.017359576505477373,
                                          0.013886506972986382, 0.012160885731621687, 0.006563739590418124,
                                          0.01943131839174411,  -0.01607383790383481, 0.031810453403294824};
inline constexpr Table asin_series{asin_series32, asin_series64};

/// atan x = x + x^3 P(x^2), for |x| <= 1.
inline constexpr std::array atan_series32{-0.33333125710487366,  0.19993135333061218,  -0.14205820858478546,
                                          0.10645326226949692,   -0.07508143037557602, 0.04269272834062576,
                                          -0.016049757599830627, 0.002841484034433961};
inline constexpr std::array atan_series64{
    -0.3333333333333302,    0.19999999999944268,  -0.14285714282181675,    0.11111110995908832,
    -0.09090906812665642,   0.07692277677819165,  -0.06666386806559987,    0.058804272191223445,
    -0.052530783065543436,  0.047208494315127504, -0.04215367849911121,    0.03656514353516968,
    -0.02978335206593911,   0.021838074673802617, -0.013763346705652345,   0.007099985521128468,
    -0.0028355190990207095, 0.000813964717957847, -0.00014841831625624026, 1.2851805242397334e-05};
inline constexpr Table atan_series{atan_series32, atan_series64};

/// sinh x = x + x^3 P(x^2), for |x| <= 1.
inline constexpr std::array sinh_series32{0.1666666716337204, 0.008333315141499043, 0.00019841665925923735,
                                          2.7899839096789947e-06};
inline constexpr std::array sinh_series64{
    0.16666666666666669,    0.00833333333333297,    0.00019841269841531245, 2.7557319130352524e-06,
    2.5052126861989364e-08, 1.6056999965204122e-10, 7.765916630596675e-13};
inline constexpr Table sinh_series{sinh_series32, sinh_series64};

/// tanh x = x + x^3 P(x^2), for |x| <= 0.75.
inline constexpr std::array tanh_series32{-0.3333331346511841,  0.13332657516002655,   -0.05388997122645378,
                                          0.021442750468850136, -0.007642825599759817, 0.0017285103676840663};
inline constexpr std::array tanh_series64{
    -0.33333333333333265,   0.13333333333323766,   -0.05396825396355666,   0.021869488419521466,
    -0.008863233814680542,  0.003592111751965614,  -0.0014557293363984941, 0.0005895528682190714,
    -0.0002376041687451404, 9.341703226009288e-05, -3.358980734401589e-05, 9.475734444646882e-06,
    -1.481151416427574e-06};
inline constexpr Table tanh_series{tanh_series32, tanh_series64};

/// erf x = x P(x^2), for |x| <= 1.
inline constexpr std::array erf_series32{1.1283791065216064,    -0.37612462043762207, 0.11282283067703247,
                                         -0.026809347793459892, 0.005114431958645582, -0.000742030271794647,
                                         6.0418969951570034e-05};
inline constexpr std::array erf_series64{
    1.1283791670955126,     -0.3761263890318347,     0.11283791670943219,    -0.026866170643026575,
    0.005223977605729029,   -0.000854832591965114,   0.0001205529346521502,  -1.4924712509522804e-05,
    1.6447154868122808e-06, -1.6206608356867929e-07, 1.3712628814674872e-08, -7.783072047256754e-10};
inline constexpr Table erf_series{erf_series32, erf_series64};

/// erf(1 + x) = 1 - e^P(x), until that rounds to 1.
inline constexpr std::array log_erfc_series32{
    -1.8496055603027344,  -2.638965368270874,    -0.843130350112915,    -0.04146171733736992,
    0.009833959862589836, -0.001788819208741188, 0.00017669967201072723};
inline constexpr std::array log_erfc_series64{
    -1.8496055099332485,     -2.6389675142347184,     -0.8431072563625238,     -0.04156109796028433,
    0.010033824488733472,    -0.0019778968714986487,  0.00023729886634167143,  2.6344513384873395e-05,
    -2.7291840844427346e-05, 9.800044956265701e-06,   -2.2617964439060635e-06, 3.0073274958860255e-07,
    6.3524443088879405e-09,  -1.3392634204992272e-08, 3.1128296301802175e-09,  -3.5277904910484127e-10,
    1.690216561097586e-11};
inline constexpr Table log_erfc_series{log_erfc_series32, log_erfc_series64};

/// A rough cube root of x, between 1 and 8.
inline constexpr std::array cbrt_estimate32{0.636149525642395, 0.43611210584640503, -0.07787539064884186,
                                            0.00857359915971756, -0.0003742785193026066};
inline constexpr std::array cbrt_estimate64{
    0.5132092977056956,     0.7156238474904845,    -0.3245083168393651,
    0.12247819583205857,    -0.0314994803342813,   0.005279101628940861,
    -0.0005494910782775245, 3.216282091797846e-05, -8.074535685934725e-07};
inline constexpr Table cbrt_estimate{cbrt_estimate32, cbrt_estimate64};

/// 1 / cbrt(1 - x) = 1 + x P(x), for the x that the rough root leaves.
inline constexpr std::array cbrt_correction32{0.3333333134651184, 0.22222697734832764, 0.17246700823307037,
                                              0.15575896203517914};
inline constexpr std::array cbrt_correction64{0.33333333333333304, 0.22222222222222182, 0.1728395199505467,
                                              0.1440329358893243};
inline constexpr Table cbrt_correction{cbrt_correction32, cbrt_correction64};

/// ln 2. The first part multiplies exactly by any exponent.
inline constexpr std::array ln2_parts32{0.693145751953125, 1.428606765330187e-06};
inline constexpr std::array ln2_parts64{0.693147180559663, 2.8235290563031577e-13};
inline constexpr Table ln2_parts{ln2_parts32, ln2_parts64};

/// log10 2, likewise.
inline constexpr std::array log10_of_2_parts32{0.301025390625, 4.605039066518657e-06};
inline constexpr std::array log10_of_2_parts64{0.30102999566383914, 1.42050232272661e-13};
inline constexpr Table log10_of_2_parts{log10_of_2_parts32, log10_of_2_parts64};

/// 2/3.
inline constexpr std::array two_thirds_parts32{0.6666666269302368, 3.973643103449831e-08};
inline constexpr std::array two_thirds_parts64{0.6666666666666666, 3.700743415417188e-17};
inline constexpr Table two_thirds_parts{two_thirds_parts32, two_thirds_parts64};

/// pi.
inline constexpr std::array pi_parts32{3.141592502593994, 1.5099580252808664e-07};
inline constexpr std::array pi_parts64{3.141592653589793, 1.2246467991473532e-16};
inline constexpr Table pi_parts{pi_parts32, pi_parts64};

/// pi/2. All parts but the last multiply exactly by the quarter turns of a small angle.
inline constexpr std::array half_pi_parts32{1.5703125, 0.0004837512969970703, 7.549790126404332e-08};
inline constexpr std::array half_pi_parts64{1.5707963267341256, 6.077100506303966e-11, 2.0222662487111665e-21,
                                            8.4784276603689e-32};
inline constexpr Table half_pi_parts{half_pi_parts32, half_pi_parts64};

/// The same, to the full precision of the least rest that a float32 can leave.
inline constexpr std::array half_pi_fine_parts32{1.5703125, 0.0004837512969970703, 7.549533620476723e-08,
                                                 2.5632829192545614e-12, 6.123234262925839e-17};
inline constexpr std::array half_pi_fine_parts64{1.5707963267341256, 6.077100506303966e-11,
                                                 2.0222662487111665e-21, 8.4784276603689e-32};
inline constexpr Table half_pi_fine_parts{half_pi_fine_parts32, half_pi_fine_parts64};

/// The bits of 2/pi, from 64 places before the point.
inline constexpr std::array<std::uint32_t, 70> two_over_pi_words{
    0x00000000, 0x00000000, 0xa2f9836e, 0x4e441529, 0xfc2757d1, 0xf534ddc0, 0xdb629599, 0x3c439041,
    0xfe5163ab, 0xdebbc561, 0xb7246e3a, 0x424dd2e0, 0x06492eea, 0x09d1921c, 0xfe1deb1c, 0xb129a73e,
    0xe88235f5, 0x2ebb4484, 0xe99c7026, 0xb45f7e41, 0x3991d639, 0x835339f4, 0x9c845f8b, 0xbdf9283b,
    0x1ff897ff, 0xde05980f, 0xef2f118b, 0x5a0a6d1f, 0x6d367ecf, 0x27cb09b7, 0x4f463f66, 0x9e5fea2d,
    0x7527bac7, 0xebe5f17b, 0x3d0739f7, 0x8a5292ea, 0x6bfb5fb1, 0x1f8d5d08, 0x56033046, 0xfc7b6bab,
    0xf0cfbc20, 0x9af4361d, 0xa9e39161, 0x5ee61b08, 0x6599855f, 0x14a06840, 0x8dffd880, 0x4d732731,
    0x06061556, 0xca73a8c9, 0x60e27bc0, 0x8c6b47c4, 0x19c367cd, 0xdce8092a, 0x8359c476, 0x8b961ca6,
    0xddaf44d1, 0x5719053e, 0xa5ff0705, 0x3f7e33e8, 0x32c2de4f, 0x98327dbb, 0xc33d26ef, 0x6b1e5ef8,
    0x9f3a1f35, 0xcaf27f1d, 0x87f12190, 0x7c7c246a, 0xfa6ed577, 0x2d30433b};

}  // namespace vgpu::codegen::math
// NOLINTEND(modernize-use-std-numbers)
