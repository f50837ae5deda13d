// Prints what Coin3D draws of a file, as one JSON object: g++ coin_measure.cpp -lCoin -o coin_measure
// tests/suite/inventor.rs takes the same measures of wrlconv's scenes, and says what each one is.
#include <Inventor/SoDB.h>
#include <Inventor/SoInput.h>
#include <Inventor/SoInteraction.h>
#include <Inventor/SoPrimitiveVertex.h>
#include <Inventor/actions/SoCallbackAction.h>
#include <Inventor/nodes/SoSeparator.h>
#include <Inventor/nodes/SoShape.h>
#include <cmath>
#include <cstdio>
#include <vector>

using Vertex = const SoPrimitiveVertex *;

struct Measures {
  SbBox3f bounds;
  float sizes[3] = {0, 0, 0}, opacity = 0, unlit = 0;
  SbVec3f facing{0, 0, 0}, normal_moment{0, 0, 0}, color{0, 0, 0}, color_moment{0, 0, 0};
} measures;

// Adds a point, a line segment or a triangle.
void add(SoCallbackAction *action, std::vector<Vertex> vertices) {
  size_t count = vertices.size();
  std::vector<SbVec3f> points(count);
  SbVec3f center(0, 0, 0), color(0, 0, 0), normal(0, 0, 0);
  float opacity = 0;
  for (size_t i = 0; i < count; i++) {
    action->getModelMatrix().multVecMatrix(vertices[i]->getPoint(), points[i]);
    SbVec3f turned;
    action->getModelMatrix().inverse().transpose().multDirMatrix(vertices[i]->getNormal(), turned);
    turned.normalize();
    SbColor ambient, diffuse, specular, emissive;
    float shininess, transparency;
    action->getMaterial(ambient, diffuse, specular, emissive, shininess, transparency, vertices[i]->getMaterialIndex());
    measures.bounds.extendBy(points[i]);
    center += points[i] / count;
    normal += turned / count;
    color += diffuse / count;
    opacity += (1 - transparency) / count;
  }
  float size = count == 2 ? (points[1] - points[0]).length() : 1;
  if (count == 3) {
    SbVec3f facing = (points[1] - points[0]).cross(points[2] - points[0]) / 2;
    size = facing.length();
    measures.facing += facing;
    measures.normal_moment += normal * size * center.dot(SbVec3f(1, 2, 3));
    measures.unlit += action->getLightModel() == SoLightModel::BASE_COLOR ? size : 0;
  }
  measures.sizes[count - 1] += size;
  measures.opacity += size * opacity;
  measures.color += color * size;
  measures.color_moment += color * size * center.dot(SbVec3f(1, 2, 3));
}

// Coin leaves it to the caller to pass over what DrawStyle hides, and to draw faces as lines or points.
bool is_visible(SoCallbackAction *action) { return action->getDrawStyle() != SoDrawStyle::INVISIBLE; }

void add_triangle(void *, SoCallbackAction *action, Vertex a, Vertex b, Vertex c) {
  switch (action->getDrawStyle()) {
    case SoDrawStyle::FILLED: add(action, {a, b, c}); break;
    case SoDrawStyle::LINES: add(action, {a, b}), add(action, {b, c}), add(action, {c, a}); break;
    case SoDrawStyle::POINTS: add(action, {a}), add(action, {b}), add(action, {c}); break;
    case SoDrawStyle::INVISIBLE: break;
  }
}

void add_segment(void *, SoCallbackAction *action, Vertex a, Vertex b) {
  if (is_visible(action)) add(action, {a, b});
}

void add_point(void *, SoCallbackAction *action, Vertex a) {
  if (is_visible(action)) add(action, {a});
}

void print(const char *name, const float *numbers, int count, const char *end = ", ") {
  printf("\"%s\": [", name);
  for (int i = 0; i < count; i++) printf(i ? ", %g" : "%g", std::round(numbers[i] * 1e4) / 1e4 + 0.0);
  printf("]%s", end);
}

int main(int argc, char **argv) {
  SoDB::init();
  SoInteraction::init();
  SoInput input;
  SoSeparator *root = argc == 2 && input.openFile(argv[1]) ? SoDB::readAll(&input) : nullptr;
  if (!root) return 1;
  root->ref();
  SoCallbackAction action;
  action.addTriangleCallback(SoShape::getClassTypeId(), add_triangle, nullptr);
  action.addLineSegmentCallback(SoShape::getClassTypeId(), add_segment, nullptr);
  action.addPointCallback(SoShape::getClassTypeId(), add_point, nullptr);
  action.apply(root);
  printf("{");
  print("min", measures.bounds.getMin().getValue(), 3);
  print("max", measures.bounds.getMax().getValue(), 3);
  print("sizes", measures.sizes, 3);
  print("facing", measures.facing.getValue(), 3);
  print("normal_moment", measures.normal_moment.getValue(), 3);
  print("color", measures.color.getValue(), 3);
  print("color_moment", measures.color_moment.getValue(), 3);
  print("opacity", &measures.opacity, 1);
  print("unlit", &measures.unlit, 1, "}\n");
}
